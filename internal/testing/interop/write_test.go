//go:build linux

package interop

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// unwritable paths cannot be made or replaced.
var unwritable = []string{
	"plain.txt/below", "../outside/new.txt", "links/out-directory/new.txt", "sub", "odd/fifo", strings.Repeat("n", 300),
}

var badLinks = []string{"links/out", "links/dangling", "links/loop"}

func TestWriting(t *testing.T) {
	for _, tool := range []string{"write_file", "append_file"} {
		t.Run(tool, func(t *testing.T) {
			runInBothProtocolVersions(t, []string{work}, func(p pair) {
				for _, name := range append([]string{"new.txt", "~/home.txt", "script.sh", "private.txt", "links/directory/new.txt", strings.Repeat("n", 255)}, textFiles...) {
					p.assertSame(tool, newContentArguments(name, "new\r\ntext \x00 日本語"+name))
				}
				p.assertSameTrees()
				p.assertSame(tool, newContentArguments("plain.txt", ""))
				p.assertSame(tool, newContentArguments("new-and-empty.txt", ""))
				for _, name := range append(badLinks, unwritable...) {
					p.assertBothRefuse(tool, newContentArguments(name, "new"))
				}
				p.assertSameTrees()
			})
		})
	}
}

func TestCreatingDirectories(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, func(p pair) {
		for _, name := range []string{"new", "new", "a/b/c/d", "ended/", "sub", work, "links/directory", "links/directory/new", "~/home"} {
			p.assertSame("create_directory", newPathArguments(name))
		}
		for _, name := range []string{"plain.txt", "plain.txt/below", "../outside/new", "links/out-directory/new/deeper", "links/dangling", "odd/fifo"} {
			p.assertBothRefuse("create_directory", newPathArguments(name))
		}
		p.assertSameTrees()
	})
}

func TestMovingAndCopying(t *testing.T) {
	for _, tool := range []string{"move_file", "copy_file"} {
		t.Run(tool, func(t *testing.T) {
			runInBothProtocolVersions(t, []string{work, base + "/other"}, func(p pair) {
				for _, name := range append([]string{"crlf.txt", "bom.txt", "hollow", "links/file", composed}, unwritable...) {
					p.assertBothRefuse(tool, newMoveArguments("crlf.txt", name))
				}
				for _, name := range []string{"missing.txt", "../outside/secret.txt", "links/out-directory/secret.txt"} {
					p.assertBothRefuse(tool, newMoveArguments(name, "new.txt"))
				}
				p.assertSameTrees()
				p.assertSame(tool, newMoveArguments("script.sh", "sub/script.sh"))
				p.assertSame(tool, newMoveArguments("frozen.txt", base+"/other/frozen.txt"))
				p.assertSame(tool, newMoveArguments("empty.txt", "links/directory/empty.txt"))
				p.assertSame(tool, newMoveArguments(composed, "accent.txt"))
				p.assertSame(tool, newMoveArguments("Upper.TXT", "lower.txt"))
				if tool == "copy_file" {
					p.assertSame(tool, newMoveArguments("links/file", "target.txt"))
					for _, link := range badLinks {
						p.assertBothRefuse(tool, newMoveArguments(link, "new.txt"))
						p.assertBothRefuse(tool, newMoveArguments("crlf.txt", link))
					}
					p.assertBothRefuse(tool, newMoveArguments("odd/fifo", "fifo"))
				} else {
					p.assertSame(tool, newMoveArguments("src", "sub/src"))
					p.assertBothRefuse(tool, newMoveArguments("kept", "hollow"))
				}
				p.assertSameTrees()
				for _, s := range p.servers() {
					if info, err := os.Stat(s.base + "/work/sub/script.sh"); err != nil || !info.ModTime().Equal(fixedTime) {
						p.t.Errorf("%v did not keep the modification time: %v", s.process, err)
					}
				}
			})
		})
	}
}

func TestEditing(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, func(p pair) {
		for _, edit := range []args{
			newEditArguments("plain.txt", "two", "2"),
			newEditArguments("plain.txt", "hre", "$& $1 $$"),
			newEditArguments("plain.txt", "two\nthree\n", ""),
			newEditArguments("plain.txt", "two\r\nthree", "2\r\n3"),
			newEditArguments("plain.txt", "one", "1", "1\ntwo", "12", "five\n", "5"),
			newEditArguments("plain.txt", "two", "two"),
			newEditArguments("plain.txt"),
			newEditArguments("crlf.txt", "one\ntwo", "1\n1.5\n2"),
			newEditArguments("crlf.txt", "  two  \r\n", "2\r\n"),
			newEditArguments("bom.txt", "one", "1"),
			newEditArguments("unended.txt", "three", "three\n"),
			newEditArguments("unended.txt", "two", "2"),
			newEditArguments("unended.txt", "one\ntwo\nthree", ""),
			newEditArguments("blank.txt", "one", "1"),
			newEditArguments("wide.txt", "end", "終"),
			newEditArguments("fence.md", "code", "````"),
			newEditArguments("script.sh", "one", "1"),
			newEditArguments("links/file", "four", "4"),
			newEditArguments(composed, "accent", "é"),
			newEditArguments("a b #1 100%.txt", "reserved", "free"),
			newEditArguments("nested.go", "if ok {\n  one()\n  two()\n}", "if ok {\n  uno()\n  dos()\n}"),
			newEditArguments("nested.go", "one()\ntwo()", "one()\nbetween()\ntwo()"),
			newEditArguments("nested.go", "if ok {\n  one()", "if ok {\n  if more {\n    one()\n  }"),
			newEditArguments("nested.go", "    one()\n    two()\n", "    both()\n"),
			newEditArguments("nested.go", "    one()\n    two()\n", "    both()"),
			newEditArguments("nested.go", "    one()\n", ""),
			newEditArguments("spaces.py", "\tone()\n\ttwo()", "\tuno()\n\n\tdos()"),
			newEditArguments("spaces.py", "if ok:\n\tone()", "if ok:\n\tuno()"),
		} {
			p.assertSame("edit_file", edit)
			p.assertSameTrees()
			for _, s := range p.servers() {
				for _, name := range []string{"plain.txt", "crlf.txt", "bom.txt", "unended.txt", "nested.go", "spaces.py"} {
					treetest.Write(p.t, s.base, treetest.Tree{"work/" + name: unusualFiles["work/"+name]})
				}
			}
		}
		p.assertSame("edit_file", withDryRun(newEditArguments("plain.txt", "two", "2")))
		for _, edit := range []args{
			newEditArguments("plain.txt", "absent", "new"),
			newEditArguments("plain.txt", "one", "1", "tw o", "2"),
			newEditArguments("empty.txt", "one", "1"),
			newEditArguments("unended.txt", "  three\n", "3\n"),
			newEditArguments("nested.go", "if  ok {\n\t\tone()", "new"),
			withDryRun(newEditArguments("nested.go", "\t\tone()\n\t\tthree()\n", "new")),
		} {
			p.assertBothRefuse("edit_file", edit)
		}
		for _, name := range append([]string{"sub", "odd/fifo"}, unreachable...) {
			p.assertBothRefuse("edit_file", newEditArguments(name, "secret", "new"))
		}
		p.assertSameTrees()
	})
}

// TestEditingRealCode changes a line in runs of real code, quoted exactly or with spaces for tabs.
func TestEditingRealCode(t *testing.T) {
	p := startPair(t, setup{argv: []string{work}})
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"src/template/exec.go", "src/template/parse/lex.go", "src/scanner/scanner.go"} {
		for editCount := 0; editCount < 30 && !t.Failed(); {
			data, err := os.ReadFile(p.reference.base + "/work/" + name)
			treetest.Must(t, err)
			lines := strings.SplitAfter(string(data), "\n")
			run := lines[random.IntN(len(lines)-6):][:2+random.IntN(4)]
			old := strings.Join(run, "")
			if whitespaceRemover := strings.NewReplacer("\t", "", " ", ""); strings.Count(whitespaceRemover.Replace(string(data)), whitespaceRemover.Replace(old)) > 1 {
				continue
			}
			changed := random.IntN(len(run))
			run[changed] = strings.Replace(run[changed], "\n", "// changed\n", 1)
			quote := strings.NewReplacer()
			editCount++
			if editCount%2 == 0 {
				quote = strings.NewReplacer("\n\t\t\t", "\n      ", "\n\t\t", "\n    ", "\n\t", "\n  ")
			}
			p.assertSame("edit_file", newEditArguments(name, quote.Replace(old), quote.Replace(strings.Join(run, ""))))
		}
	}
	p.assertSameTrees()
}
