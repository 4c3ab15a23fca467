//go:build linux

package interop

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

var textFiles = []string{
	"plain.txt", "crlf.txt", "cr.txt", "bom.txt", "empty.txt", "unended.txt", "blank.txt", "wide.txt", "fence.md", ".hidden", ".config/a.json",
	composed, decomposed, "a b #1 100%.txt", "name:stream.", "NUL.txt", "odd/mixed.txt", "links/file", "links/directory/y.log", "src/template/exec.go",
}

var mediaFiles = []string{"media/a.png", "media/b.JPG", "media/c.mp3", "media/d.svg", "media/e.pdf", "media/f.unknown", "media/empty.png"}

// unreachable paths are missing or outside the boundary.
var unreachable = []string{
	"missing.txt", "missing/deeper/file.txt", "plain.txt/below", "../outside/secret.txt", base + "/outside/secret.txt", base + "/workshop",
	"links/out", "links/out-directory", "links/out-directory/secret.txt", "links/out-directory/missing.txt", "links/dangling", "links/loop",
	strings.Repeat("n", 300),
}

func TestReading(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, func(p pair) {
		for _, name := range textFiles {
			p.assertSame("read_text_file", newPathArguments(work+"/"+name))
			if name == "cr.txt" {
				continue // it has lines only for undofs
			}
			for _, lines := range []int{0, 1, 2, 3, 40, 100_000} {
				p.assertSame("read_text_file", args{"path": name, "head": lines})
				p.assertSame("read_text_file", args{"path": name, "tail": lines})
			}
		}
		for _, spelling := range []string{"plain.txt", "./plain.txt", "~/plain.txt", "sub/../plain.txt", work + "//plain.txt", "../work/plain.txt"} {
			p.assertSame("read_file", newPathArguments(spelling))
		}
		for _, name := range append([]string{"sub", "odd/fifo", ""}, unreachable...) {
			p.assertBothRefuse("read_text_file", newPathArguments(name))
			p.assertBothRefuse("read_text_file", args{"path": name, "tail": 1})
			p.assertBothRefuse("read_media_file", newPathArguments(name))
		}
		p.assertBothRefuse("read_text_file", args{"path": "plain.txt", "head": 1, "tail": 1})
		p.assertSame("read_multiple_files", args{"paths": textFiles})
		p.assertSame("read_multiple_files", args{"paths": []string{"links/dangling", "plain.txt", "links/out", "../outside/secret.txt", "odd/fifo"}})
		for _, name := range append([]string{"plain.txt", "a b #1 100%.txt"}, mediaFiles...) {
			p.assertEqualResponses(name, false, func(s *serverProcess) response {
				return s.call("read_media_file", newPathArguments(name)).withResult(p.t, func(result args) {
					delete(result, "structuredContent")
					if resource, found := result["content"].([]any)[0].(args)["resource"].(args); found {
						delete(resource, "mimeType") // always application/octet-stream before 2.5.0
					}
				})
			})
		}
		p.assertSameTrees()
	})
}

func TestFileInfo(t *testing.T) {
	p := startPair(t, setup{argv: []string{work}})
	// The trees were created at different times, and only script.sh has fixed times.
	clock := regexp.MustCompile(`\w+ \w+ \d\d \d{4} \d\d:\d\d:\d\d`)
	fixed := fixedTime.Format("Mon Jan 02 2006 15:04:05")
	for _, s := range p.servers() {
		treetest.Must(t, os.Link(s.base+"/work/private.txt", s.base+"/outside/link"))
	}
	for _, name := range []string{"script.sh", "private.txt", "frozen.txt", "empty.txt", "sub", ".", "~", "links/file", "links/directory", "odd/fifo", composed} {
		p.assertEqualResponses(name, false, func(s *serverProcess) response {
			a := s.call("get_file_info", newPathArguments(name))
			a.Raw = clock.ReplaceAll([]byte(strings.ReplaceAll(string(a.Raw), fixed, "FIXED")), []byte("NOW"))
			return a
		})
	}
	for _, name := range unreachable {
		p.assertBothRefuse("get_file_info", newPathArguments(name))
	}
}

func TestResources(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, func(p pair) {
		read := func(uri string, fails bool) {
			p.assertEqualResponses(uri, fails, func(s *serverProcess) response { return s.request("resources/read", args{"uri": uri}) })
		}
		uri := func(name string) string { return (&url.URL{Scheme: "file", Path: work + "/" + name}).String() }
		for _, name := range append(append([]string{"odd/latin1.txt", "odd/utf16.txt", "script.sh", "spaces.py"}, textFiles...), mediaFiles...) {
			read(uri(name), false)
		}
		for _, name := range []string{"missing.txt", "missing/file.txt", "sub", "odd/fifo", "../outside/secret.txt", "links/out"} {
			read(uri(name), true)
		}
		for _, uri := range []string{"other://thing", uri("links/dangling")} {
			p.assertSameErrorCode("resources/read", args{"uri": uri})
		}
		for _, method := range []string{"resources/list", "resources/templates/list"} {
			p.assertEqualResponses(method, false, func(s *serverProcess) response {
				return s.request(method, args{}).withResult(p.t, func(result args) {
					delete(result, "cacheScope") // the lists are the same for everyone, so either scope is right
					templates, _ := result["resourceTemplates"].([]any)
					for _, template := range templates {
						delete(template.(args), "description")
					}
				})
			})
		}
	})
}

func TestListing(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, func(p pair) {
		for _, name := range []string{work, "", "~", "hollow", "emoji", "links", "links/directory", "odd", "src/template", "sub/"} {
			if name != "links" { // 2.3.0 marks a symlink to a directory as a file
				p.assertSame("list_directory", newPathArguments(name))
				p.assertSame("list_directory_with_sizes", newPathArguments(name))
				p.assertSame("list_directory_with_sizes", args{"path": name, "sortBy": "size"})
			}
			p.assertSame("directory_tree", newPathArguments(name))
			p.assertSame("directory_tree", args{"path": name, "depth": 1})
			p.assertSame("directory_tree", args{"path": name, "depth": 2})
			p.assertSame("search_files", args{"path": name, "pattern": "**/*"})
		}
		for _, name := range append([]string{"plain.txt", "odd/fifo"}, unreachable...) {
			p.assertBothRefuse("list_directory", newPathArguments(name))
			p.assertBothRefuse("list_directory_with_sizes", newPathArguments(name))
			p.assertBothRefuse("directory_tree", newPathArguments(name))
			p.assertBothRefuse("search_files", args{"path": name, "pattern": "*"})
		}
	})
}

// The installed reference is 2.3.0. tools/changelog_test.go has the cases that later releases changed.
func TestPatterns(t *testing.T) {
	p := startPair(t, setup{argv: []string{work}})
	for _, pattern := range []string{
		"*", "**", "*.txt", "*.TXT", "**/*.go", "**/exec.go", "exec.go", "src/*/*_test.go", "src/**", "**/parse", "**/parse/*", "**/.*", "*.{md,py}",
		"?r.txt", "?.txt", "[a-c]*", "[!a-m]*", "[^a-m]*", `\[id\]*`, "[id] {a,b}.txt", "./*.md", "sub/", "**.log", "**/**/*.log", "", "nothing", "[", "a b #1*",
		composed, decomposed, "links/*", "links/directory/*", "*.@(md|py)", "+(cr|lf).txt", "src/{scanner,tabwriter}/*.go", "[[:upper:]]*",
	} {
		p.assertSame("search_files", args{"path": work, "pattern": pattern})
	}
	for _, excluded := range [][]string{
		{}, {"node_modules"}, {"*.log"}, {"**/*.log"}, {"**/node_modules/**"}, {"sub/**"}, {"sub/*"}, {"sub/deep"}, {"deep/x.log"}, {"x.log"}, {".*"}, {"**/.*"},
		{"src", "links", "*.txt"}, {"node_*"}, {"**/node_*"}, {"**/{src,sub}"}, {"**/?.log"}, {"*"}, {"./sub"}, {"**/{deep,parse}/**"},
	} {
		p.assertSame("search_files", args{"path": work, "pattern": "**/*", "excludePatterns": excluded})
		p.assertSame("directory_tree", args{"path": work, "excludePatterns": excluded})
	}
}

func TestWithoutPermission(t *testing.T) {
	p := startPair(t, setup{argv: []string{work}})
	for _, s := range p.servers() {
		for name, mode := range map[string]os.FileMode{"sub/deep": 0, "private.txt": 0, "kept": 0o555, "media": 0o444} {
			path := s.base + "/work/" + name
			treetest.Must(t, os.Chmod(path, mode))
			t.Cleanup(func() { _ = os.Chmod(path, 0o755) })
		}
	}
	p.assertSame("search_files", args{"path": "sub", "pattern": "**/*.log"})
	p.assertSame("search_files", args{"path": "sub", "pattern": "nothing"})
	p.assertSame("search_files", args{"path": "sub", "pattern": "**/*", "excludePatterns": []string{"deep"}})
	p.assertSame("directory_tree", args{"path": "sub", "depth": 1})
	p.assertSame("directory_tree", args{"path": "sub", "excludePatterns": []string{"**/deep/**"}})
	p.assertSame("list_directory_with_sizes", newPathArguments("media"))
	p.assertBothRefuse("directory_tree", newPathArguments("sub"))
	p.assertBothRefuse("list_directory", newPathArguments("sub/deep"))
	p.assertBothRefuse("read_text_file", newPathArguments("private.txt"))
	p.assertBothRefuse("read_text_file", newPathArguments("sub/deep/x.log"))
	p.assertBothRefuse("copy_file", newMoveArguments("private.txt", "copy.txt"))
	p.assertBothRefuse("write_file", newContentArguments("frozen.txt", "new"))
	p.assertBothRefuse("append_file", newContentArguments("frozen.txt", "new"))
	p.assertBothRefuse("edit_file", newEditArguments("frozen.txt", "one", "new"))
	p.assertBothRefuse("write_file", newContentArguments("kept/new.txt", "new"))
	p.assertBothRefuse("create_directory", newPathArguments("kept/new"))
	p.assertBothRefuse("move_file", newMoveArguments("kept/file.txt", "moved.txt"))
}
