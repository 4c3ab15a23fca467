package diff

import (
	"fmt"
	"go/build"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func newRandom(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// readGoSources returns the files of some packages of the standard library.
func readGoSources(t testing.TB, packages ...string) [][]byte {
	t.Helper()
	var sources [][]byte
	for _, name := range packages {
		paths, err := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", name, "*.go"))
		must(t, err)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			must(t, err)
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		t.Skip("the sources of the standard library are not installed")
	}
	return sources
}

func buildMebibyte(t testing.TB, packages ...string) []byte {
	return slices.Concat(readGoSources(t, packages...)...)[:1<<20]
}

func splitTestLines(data []byte) [][]byte { return slices.Collect(SplitLines(data)) }

func generateLines(count int, line func(i int) string) []byte {
	var data []byte
	for i := range count {
		data = append(append(data, line(i)...), '\n')
	}
	return data
}

// applyRandomEdits makes count edits within the lines [from, to), each adding and removing at
// most 6 lines. Many add copies of nearby lines, which makes their position ambiguous.
func applyRandomEdits(r *rand.Rand, data []byte, count, from, to int) []byte {
	lines := splitTestLines(data)
	for range count {
		at := min(from+r.IntN(to-from), len(lines))
		end := min(at+1+r.IntN(6), len(lines))
		source := max(0, min(at-20+r.IntN(40), len(lines)-6))
		copied := slices.Clone(lines[source:min(source+1+r.IntN(6), len(lines))])
		fresh := fmt.Appendf(nil, "\tcall(%d)\n", r.Uint32())
		switch r.IntN(6) {
		case 0:
			lines = slices.Delete(lines, at, end)
		case 1:
			lines = slices.Insert(lines, at, fresh)
		case 2:
			lines = slices.Insert(lines, at, copied...)
		case 3:
			lines = slices.Insert(lines, at, fresh, []byte("\t}\n"), []byte("}\n"), []byte("\n"))
		case 4:
			lines = slices.Replace(lines, at, min(at+1, end), fresh)
		case 5:
			lines = slices.Replace(lines, at, end, copied...)
		}
	}
	return slices.Concat(lines...)
}

// runGit prepares a git command that sees no configuration and no repository.
func runGit(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	return cmd
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
