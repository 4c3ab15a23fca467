package systemtest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"undofs/internal/testing/treetest"
)

// repeatInBackground runs step in the background until stop. It mixes bursts with pauses, so that some calls succeed.
func repeatInBackground(p *workspace, step func() error) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for i := 0; !stopped.Load(); i++ {
			if err := step(); err != nil {
				p.Error(err)
				return
			}
			if i%4 == 0 {
				sleepRandomly(4 * time.Millisecond)
			}
		}
	})
	stop = func() {
		stopped.Store(true)
		running.Wait()
	}
	p.Cleanup(stop)
	return stop
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

func saveInPlace(path, content string) (replaced []byte, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	replaced, readErr := io.ReadAll(file)
	truncateErr := file.Truncate(0)
	_, err = file.WriteAt([]byte(content), 0)
	return replaced, errors.Join(readErr, truncateErr, err, file.Close())
}

func saveByRename(path, content string) (replaced []byte, err error) {
	if err := cmp.Or(os.WriteFile(path+".new", []byte(content), 0o644), exchange(path+".new", path)); err != nil {
		return nil, err
	}
	replaced, err = os.ReadFile(path + ".new")
	return replaced, errors.Join(err, os.Remove(path+".new"))
}

func TestConcurrentWritesAreNotLost(t *testing.T) {
	for name, save := range map[string]func(path, content string) ([]byte, error){"in place": saveInPlace, "by rename": saveByRename} {
		t.Run(name, func(t *testing.T) {
			p := newWorkspace(t, treetest.Tree{"file": ""})
			s := p.serve()
			saves, unaccounted := 0, map[string]bool{}
			stop := repeatInBackground(p, func() error {
				saves++
				content := fmt.Sprintf("save %d\n", saves)
				replaced, err := save(p.path("file"), content)
				unaccounted[content] = true
				delete(unaccounted, string(replaced))
				return err
			})
			written, refused, warned := 0, 0, 0
			for written < chooseSize(100, 3000) {
				reply := s.tryCall(writeCall("file", fmt.Sprintf("server %d\n", written)))
				if reply.IsError {
					p.expectOutput(reply.Text, "nother program")
					refused++
				} else {
					written++
				}
				// A file that a program keeps open for long is rewritten in place, where its save can overlap. The result says so.
				if strings.Contains(string(reply.Raw), "open for writing") {
					warned++
				}
			}
			stop()

			tree := p.readTree()
			delete(unaccounted, tree["file"])
			displaced := len(unaccounted)
			for line := range strings.Lines(p.run("log", "-p", "--limit", "0")) {
				delete(unaccounted, strings.TrimPrefix(line, "-"))
			}
			if len(unaccounted) > warned || len(tree) != 1 {
				t.Errorf("saves lost: %v, with %d warnings; the tree: %q", unaccounted, warned, tree)
			}
			p.run("verify")
			t.Logf("%d saves beside %d writes (%d more refused, %d warnings); the server displaced %d saves", saves, written, refused, warned, displaced)
		})
	}
}

func listCallsInSwappedDirectory(round int) []call {
	name := fmt.Sprint(round)
	calls := []call{
		writeCall("box/file", "inside\n"), undoCall(), {"redo", args{}}, editCall("box/file", "side", "side "+name),
		appendCall("box/file", "more\n"), undoCall(), writeCall("box/new"+name, "new"), undoCall(),
		{"create_directory", args{"path": "box/sub/made" + name}}, undoCall(),
		moveCall("box/sub/file", "moved"+name), undoCall(), copyCall("box/sub", "copy"+name), copyCall("box", "whole"+name),
		writeCall("spare"+name, "spare"), moveCall("spare"+name, "box/spare"+name), undoCall(),
		batchCall(writeCall("box/sub/file", name), writeCall("box/file", "inside "+name)), undoCall(),
		deleteCall("box/file"), undoCall(), deleteCall("box/sub"), undoCall(),
		readCall("box/file"), {"read_text_file", args{"path": "box/file", "tail": 1}}, {"read_media_file", args{"path": "box/file"}},
		{"read_multiple_files", args{"paths": []string{"box/file", "box/sub/file"}}}, {"get_file_info", args{"path": "box/file"}},
		{"history", args{"diff": true, "limit": 3}},
	}
	for _, path := range []string{".", "box", "box/sub"} {
		calls = append(calls, call{"list_directory", args{"path": path}}, call{"list_directory_with_sizes", args{"path": path}},
			call{"directory_tree", args{"path": path}}, call{"search_files", args{"path": path, "pattern": "**/*"}},
			call{"search_content", args{"path": path, "pattern": "side"}})
	}
	return calls
}

func TestSymlinkSwapCannotEscapeTheBoundary(t *testing.T) {
	const secret = "SECRET"
	p := newWorkspace(t, treetest.Tree{"box/file": "inside\n", "box/sub/file": "inside\n", "swap": treetest.Link("../sibling")})
	sibling := filepath.Join(p.root, "sibling")
	text := strings.Repeat("outside "+secret+"\n", 4321)
	treetest.Write(t, sibling, treetest.Tree{"file": text, "sub/file": text, secret: "", "sub/" + secret: ""})
	original := treetest.ReadWithModes(t, sibling)
	// The kernel reports every read, listing and change there, whether or not a reply shows it.
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	p.must(err)
	defer unix.Close(events)
	for _, dir := range []string{sibling, filepath.Join(sibling, "sub")} {
		_, err := unix.InotifyAddWatch(events, dir, unix.IN_ALL_EVENTS&^(unix.IN_OPEN|unix.IN_CLOSE_NOWRITE))
		p.must(err)
	}

	s := p.serve()
	swaps, calls, succeeded := 0, 0, 0
	stop := repeatInBackground(p, func() error {
		swaps++
		err := exchange(p.path("box"), p.path("swap"))
		sleepRandomly(100 * time.Microsecond)
		return errors.Join(err, exchange(p.path("box"), p.path("swap")))
	})
	for round := range chooseSize(10, 100) {
		for _, c := range listCallsInSwappedDirectory(round) {
			reply := s.tryCall(c)
			calls++
			if !reply.IsError {
				succeeded++
			}
			if raw := string(reply.Raw); strings.Contains(raw, secret) || strings.Contains(raw, fmt.Sprint("size: ", len(text))) {
				t.Fatalf("%s %v shows the sibling directory: %.500s", c.tool, c.args, raw)
			}
			if n, _ := unix.Read(events, make([]byte, 4096)); n > 0 {
				t.Fatalf("%s %v touched the sibling directory", c.tool, c.args)
			}
		}
	}
	stop()
	treetest.Equal(t, original, treetest.ReadWithModes(t, sibling))
	if succeeded == 0 || strings.Contains(fmt.Sprint(p.readTree(), p.run("log", "--all", "-p", "--limit", "0")), secret) {
		t.Errorf("no call succeeded (%d), or the sibling directory reached the workspace or the history", succeeded)
	}
	p.run("verify")
	t.Logf("%d calls during %d swaps; %d succeeded; %d staged files stranded", calls, swaps, succeeded, strings.Count(fmt.Sprint(p.readTree()), ".undofs-"))
}
