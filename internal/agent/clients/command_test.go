package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"undofs/internal/testing/treetest"
)

var specialArguments = []string{"plain", "a b", "it's", `"q"`, `C:\a b\é`, "$HOME", "a;b&c|d", "’", "`x`", "#", "~", "a,b", "@a", "%P%", "(x)", "-a.b"}

func TestShellFormatRoundTrips(t *testing.T) {
	command := append(Command{"/a b/it's/undofs"}, specialArguments...)
	for _, s := range []*shell{posix, powerShell} {
		for _, line := range []string{s.format(command), s.format(command) + s.ignoreFailureSuffix} {
			if diff := cmp.Diff(command, s.parse(line)); diff != "" {
				t.Errorf("%s: %s", line, diff)
			}
		}
		if parsed := s.parse("undofs hook && say done"); parsed != nil {
			t.Errorf("a command list parsed as %v, expected no command", parsed)
		}
	}
}

func TestRealShellsPreserveArguments(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no printf")
	}
	shells := map[string]*shell{"sh": posix}
	if isOnPath("pwsh") {
		shells["pwsh"] = powerShell
	}
	printf, err := exec.LookPath("printf")
	treetest.Must(t, err)
	link := filepath.Join(t.TempDir(), "it's $a b")
	treetest.Must(t, os.Symlink(filepath.Dir(printf), link))
	command := append(Command{link + "/printf", `%s\n`}, specialArguments...)
	for program, s := range shells {
		output, err := exec.Command(program, "-c", s.format(command)+s.ignoreFailureSuffix).Output()
		treetest.Must(t, err)
		if diff := cmp.Diff(strings.Join(specialArguments, "\n")+"\n", string(output)); diff != "" {
			t.Errorf("%s: %s", program, diff)
		}
	}
}

func TestPowerShellLines(t *testing.T) {
	for expected, command := range map[string]Command{
		`C:/bin/undofs.exe hook --client codex`:                       {`C:\bin\undofs.exe`, "hook", "--client", "codex"},
		`& 'C:/Users/O''Brien/undofs.exe' hook --state-dir 'D:\$a b'`: {`C:\Users\O'Brien\undofs.exe`, "hook", "--state-dir", `D:\$a b`},
	} {
		if line := powerShell.format(command); line != expected {
			t.Errorf("got %s, expected %s", line, expected)
		}
	}
}
