//go:build linux

package interop

import (
	"slices"
	"testing"

	"undofs/internal/testing/treetest"
)

// assertSameAccess compares the directories that the servers list as allowed, and those that they can read.
func (p pair) assertSameAccess() {
	p.t.Helper()
	p.assertSame("list_allowed_directories", args{})
	for _, path := range []string{work + "/plain.txt", work + "/sub/y.log", base + "/alias/plain.txt", base + "/other/notes.md", base + "/outside/secret.txt", "notes.md", "y.log"} {
		fails := p.reference.call("read_text_file", newPathArguments(path)).IsError
		p.assertEqualResponses(path, fails, func(s *serverProcess) response { return s.call("read_text_file", newPathArguments(path)) })
	}
}

func TestCommandLineDirectories(t *testing.T) {
	for name, argv := range map[string][]string{
		"several":          {work, base + "/other"},
		"nested":           {work + "/sub", work},
		"relative":         {"sub", "../other"},
		"home":             {"~/sub"},
		"a final slash":    {work + "/"},
		"a symlink":        {base + "/alias"},
		"one is missing":   {base + "/missing", work},
		"one is a file":    {work + "/plain.txt", base + "/other"},
		"after two dashes": {"--", "--read-only", work},
		"only read-only":   {"--read-only-dir", base + "/other"},
	} {
		t.Run(name, func(t *testing.T) { startPair(t, setup{argv: argv}).assertSameAccess() })
	}
}

func TestStartupErrors(t *testing.T) {
	for name, argv := range map[string][]string{
		"no directories and no Roots":       {},
		"all directories are missing":       {base + "/missing"},
		"a missing read-only directory":     {work, "--read-only-dir", base + "/missing"},
		"a file as the read-only directory": {work, "--read-only-dir", work + "/plain.txt"},
		"a dangling read-only directory":    {work, "--read-only-dir", work + "/links/dangling"},
	} {
		t.Run(name, func(t *testing.T) {
			reference, undofs := getCommands(t)
			for _, program := range [][]string{reference, undofs} {
				s := launchServer(t, program, setup{argv: argv})
				_ = s.client.Initialize() // it may have exited already
				_ = s.process.Wait()
				if s.process.ProcessState.ExitCode() != 1 {
					t.Errorf("%v ended with %v, not exit code 1", program, s.process.ProcessState)
				}
			}
		})
	}
}

func TestNoDirectoriesWithoutAHandshake(t *testing.T) {
	p := startPair(t, setup{modern: true})
	expected, got := p.reference.call("list_allowed_directories", args{}), p.undofs.call("list_allowed_directories", args{})
	if got.code != -32021 || errorPrefixPattern.FindString(got.Text) != errorPrefixPattern.FindString(expected.Text) {
		t.Errorf("got error %d %q, expected -32021 and a message like %q", got.code, got.Text, expected.Text)
	}
}

// listWritingCalls returns a call of each tool that would change a file in the directory.
func listWritingCalls(directory, file string) map[string]args {
	return map[string]args{
		"write_file":       newContentArguments(directory+"/new.txt", "new"),
		"append_file":      newContentArguments(directory+"/"+file, "new"),
		"edit_file":        withDryRun(newEditArguments(directory+"/"+file, "\n", "new")),
		"create_directory": newPathArguments(directory + "/new"),
		"move_file":        newMoveArguments(directory+"/"+file, work+"/moved.txt"),
		"copy_file":        newMoveArguments(work+"/plain.txt", directory+"/copy.txt"),
	}
}

func TestReadOnly(t *testing.T) {
	runInBothProtocolVersions(t, []string{work, "--read-only"}, func(p pair) {
		p.assertSameAccess()
		p.assertSameTools()
		for tool, arguments := range listWritingCalls(work+"/kept", "file.txt") {
			p.assertSameErrorCode("tools/call", args{"name": tool, "arguments": arguments})
		}
		p.assertSameTrees()
	})
}

func TestReadOnlyDirectories(t *testing.T) {
	runInBothProtocolVersions(t, []string{"--read-only-dir", work + "/kept", work, work + "/kept/inner", "--read-only-dir", work + "/sub/deep"}, func(p pair) {
		p.assertSameAccess()
		p.assertSameTools()
		for directory, file := range map[string]string{"kept": "file.txt", "kept/inner": "a.txt", "links/directory/deep": "x.log"} {
			for tool, arguments := range listWritingCalls(work+"/"+directory, file) {
				p.assertBothRefuse(tool, arguments)
			}
		}
		p.assertBothRefuse("move_file", newMoveArguments("plain.txt", "kept/plain.txt"))
		p.assertBothRefuse("move_file", newMoveArguments("kept", "moved"))
		p.assertBothRefuse("move_file", newMoveArguments("sub", "moved"))
		p.assertSame("copy_file", newMoveArguments("kept/file.txt", "copy.txt"))
		p.assertSame("write_file", newContentArguments("kept.txt", "beside it"))
		p.assertSameTrees()
	})
}

func TestRoots(t *testing.T) {
	const sub, other = work + "/sub", base + "/other"
	for name, test := range map[string]struct {
		argv  []string
		roots [][]string // at first, and after each update
	}{
		"alone":                  {nil, [][]string{{work}, {other, sub}, {}, {base + "/alias"}, {base + "/missing"}, {work + "/plain.txt", other}}},
		"none at first":          {nil, [][]string{{}, {work}}},
		"replacing directories":  {[]string{work}, [][]string{{}, {base + "/missing"}, {other}, {}, {sub}}},
		"confined":               {[]string{"--confine-roots", work}, [][]string{{other}, {sub}, {base}, {other, sub}, {other}, {base + "/alias/sub"}, {work + "/links/out-directory"}, {}}},
		"confined to several":    {[]string{sub, "--confine-roots", other}, [][]string{{"/"}, {work}}},
		"confined to a symlink":  {[]string{"--confine-roots", base + "/alias"}, [][]string{{sub}, {base}}},
		"confined to nothing":    {[]string{"--confine-roots"}, [][]string{{other}}},
		"a read-only directory":  {[]string{"--read-only-dir", sub}, [][]string{{work}, {sub}, {other}}},
		"read-only and confined": {[]string{"--read-only-dir", sub, "--confine-roots", work}, [][]string{{base}, {sub}}},
	} {
		t.Run(name, func(t *testing.T) {
			serverSetup := setup{argv: test.argv, roots: test.roots[0]}
			following := serverSetup
			if !slices.Contains(test.argv, "--confine-roots") && test.argv != nil {
				following.argv = append([]string{"--follow-roots"}, test.argv...)
			}
			p := startPairWith(t, serverSetup, following)
			for i, roots := range test.roots {
				for _, s := range p.servers() {
					s.client.Roots = s.expand(roots)
					if i > 0 {
						treetest.Must(t, s.client.Notify("notifications/roots/list_changed", nil))
					}
				}
				t.Log("Roots:", roots)
				p.assertSameAccess()
				write := func(s *serverProcess) response {
					return s.call("write_file", newContentArguments(sub+"/new.txt", "new"))
				}
				p.assertEqualResponses("a write", write(p.reference).IsError, write)
			}
			p.assertSameTrees()
		})
	}
}
