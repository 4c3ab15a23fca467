package systemtest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

const pageSize = 4096

type corruption struct {
	name  string
	total bool // nothing can be read, so every command must fail
	apply func(database []byte, random *rand.Rand) []byte
}

func overwriteBytes(data []byte, random *rand.Rand) {
	for i := range data {
		data[i] = byte(random.Uint32())
	}
}

// pickUsedPage returns a page past bbolt's two meta pages. Those have checksums.
func pickUsedPage(database []byte, random *rand.Rand) []byte {
	used := len(bytes.TrimRight(database, "\x00")) / pageSize
	return database[(2+random.IntN(used-2))*pageSize:][:pageSize]
}

func corruptions() []corruption {
	list := []corruption{
		{"emptied", true, func([]byte, *rand.Rand) []byte { return nil }},
		{"cut to 100 bytes", true, func(db []byte, _ *rand.Rand) []byte { return db[:100] }},
		{"cut to three pages", true, func(db []byte, _ *rand.Rand) []byte { return db[:3*pageSize] }},
		{"cut in half", true, func(db []byte, _ *rand.Rand) []byte { return db[:len(bytes.TrimRight(db, "\x00"))/2] }},
		{"start overwritten", true, func(db []byte, r *rand.Rand) []byte { overwriteBytes(db[:2*pageSize], r); return db }},
		{"rest overwritten", true, func(db []byte, r *rand.Rand) []byte { overwriteBytes(db[2*pageSize:], r); return db }},
	}
	for i := range chooseSize(3, 60) {
		list = append(list,
			corruption{fmt.Sprint("page overwritten ", i), false, func(db []byte, r *rand.Rand) []byte { overwriteBytes(pickUsedPage(db, r), r); return db }},
			corruption{fmt.Sprint("bits flipped ", i), false, func(db []byte, r *rand.Rand) []byte {
				for range 6 {
					pickUsedPage(db, r)[r.IntN(16<<r.IntN(9))] ^= 1 << r.IntN(8) // most often in a page's header and table
				}
				return db
			}})
	}
	return list
}

func TestCorruptJournal(t *testing.T) {
	for seed, d := range corruptions() {
		t.Run(d.name, func(t *testing.T) {
			m := newModel(uint64(seed), nil)
			old, current := m.generateLines(500), m.generateLines(500)
			p := newWorkspace(t, treetest.Tree{"file": old})
			first := p.serve()
			first.mustCall(writeCall("file", current))
			for i := range 8 {
				first.mustCall(writeCall(fmt.Sprint("other", i), m.generateLines(20)))
			}
			first.stop() // which checkpoints the WAL
			s := p.serve()
			s.mustCall(call{"history", args{}})
			database := filepath.Join(p.state, "journal.db")
			data, err := os.ReadFile(database)
			p.must(err)
			p.must(os.WriteFile(database, d.apply(data, m.random), 0o600))

			check := func(description string, failed bool, message string) {
				t.Helper()
				if failed && (!strings.Contains(message, "corrupt") || !strings.Contains(message, p.state)) {
					t.Errorf("%s does not name the corruption and the remedy: %.500s", description, message)
				} else if !failed && d.total {
					t.Errorf("%s did not notice the corruption", description)
				}
			}
			for _, line := range []string{
				"verify", "status", "log -p", "sessions", "show 1", "diff", "blame file", "cat 1 file --before", "checkpoint here",
				"run -- " + filepath.ToSlash(binary) + " --version", "undo 1", "forget --yes other1", "prune --yes",
			} {
				result := p.runCommand(p.newCommand(strings.Fields(line)...))
				check(line, result.code != 0, result.stderr)
				switch {
				case strings.HasPrefix(line, "cat") && (!strings.HasPrefix(old, result.stdout) || result.code == 0 && result.stdout != old):
					t.Error("cat printed wrong bytes")
				case line == "undo 1" && result.code == 0:
					current = old
				}
			}
			for _, s := range []*server{s, p.serve()} {
				if s.mustCall(readCall("file")).Text != current {
					t.Fatal("the file holds wrong bytes")
				}
				for _, c := range []call{{"history", args{"diff": true}}, writeCall("new", "new"), undoCall()} {
					reply := s.tryCall(c)
					check(c.tool, reply.IsError, reply.Text)
					if reply.IsError && c.tool == "write_file" {
						break
					}
				}
			}

			p.must(os.Rename(p.state, p.state+".corrupt"))
			before := p.readTree()
			s.mustCall(writeCall("file", "with a new journal"))
			s.mustCall(undoCall())
			treetest.Equal(t, before, p.readTree())
			p.run("verify")
		})
	}
}
