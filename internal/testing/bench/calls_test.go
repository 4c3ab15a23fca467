package bench

import (
	"cmp"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
)

// BenchmarkServer compares the standard tools with the reference server's. It needs `npm ci` in ../interop.
func BenchmarkServer(b *testing.B) {
	u := newSuite(b)
	command := cmp.Or(*otherServer, "node ../interop/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	peer, own := u.startServer(u.newWorkspace(), mustGet(shellquote.Split(command))...), u.newServer()
	for _, row := range []struct {
		name    string
		repeats int
		prepare func(*server) sampler
	}{
		{"start, to the tool list", 2, u.startupCall},
		{"read 4 KiB", 200, readCall(4 * kiB)},
		{"read 1 MiB", 5, readCall(miB)},
		{"overwrite 4 KiB, every line new", 60, overwriteCall(4*kiB, 1)},
		{"overwrite 1 MiB, every line new", 5, overwriteCall(miB, 1)},
		{"one-line edit of 4 KiB", 60, editCall(4 * kiB)},
		{"one-line edit of 64 KiB", 30, editCall(64 * kiB)},
		{"one-line edit of 1 MiB", 5, editCall(miB)},
		{"move a file", 60, moveCall},
		{"50 pipelined 4 KiB writes", 4, overwriteCall(4*kiB, 50)},
		{"list a directory of 800 entries", 40, listCall},
		{"`directory_tree` of the tree", 1, u.directoryTree},
		{"`search_files` in the tree", 1, u.searchFiles},
		{"5,000 overwrites of 4 KiB, and the exit", 1, u.repeatUntilExit(5000, overwriteCall(4*kiB, 1))},
		{"200 overwrites of 1 MiB, and the exit", 1, u.repeatUntilExit(200, overwriteCall(miB, 1))},
	} {
		speedup.run(b, row.name, row.repeats, func() (first, second sampler) { return row.prepare(peer), row.prepare(own) })
	}
	comparison{"ms-undofs", "ms-floor", "slowdown"}.run(b, "overwrite 4 KiB against the floor", 60, func() (first, second sampler) {
		return overwriteCall(4*kiB, 1)(own), u.newMinimalWriteSampler(4 * kiB)
	})
	if runtime.GOOS == "linux" {
		b.Run("peak memory", func(b *testing.B) {
			b.ReportMetric(peer.readPeakMegabytes(), "MB-peer")
			b.ReportMetric(own.readPeakMegabytes(), "MB-undofs")
		})
	}
}

// repeatUntilExit times many calls in a new process, and its exit. That includes any work that is deferred to a checkpoint.
func (u *suite) repeatUntilExit(callCount int, prepare func(*server) sampler) func(*server) sampler {
	return func(template *server) sampler {
		return func() (elapsed time.Duration) {
			runningCount := len(u.running)
			s := u.startServer(u.newWorkspace(), template.argv...)
			call := prepare(s)
			s.syncDisk()
			for range callCount {
				elapsed += call()
			}
			start := time.Now()
			u.stopServers(runningCount)
			return elapsed + time.Since(start)
		}
	}
}

func (u *suite) startupCall(s *server) sampler {
	return func() time.Duration {
		defer u.stopServers(len(u.running))
		fresh := u.startServer(s.workspace, s.argv...)
		request, _ := fresh.client.Encode("tools/list", args{})
		responses, end := fresh.exchange(request, 1)
		return response{string(responses[0].Result), end.Sub(fresh.started)}.expectText(`"write_file"`)
	}
}

func readCall(size int) func(*server) sampler {
	return func(s *server) sampler {
		content := s.generator.generate(size)
		path := s.writeFile("read.go", content)
		return func() time.Duration { return s.call("read_text_file", args{"path": path}).expectText(content) }
	}
}

func overwriteCall(size, files int) func(*server) sampler {
	return func(s *server) sampler {
		paths := s.populate("overwrite", files, files, size)
		return func() time.Duration {
			calls, contents := make([]args, files), make([]string, files)
			for i, path := range paths {
				contents[i] = s.generator.generateUnique(size)
				calls[i] = args{"path": path, "content": contents[i]}
			}
			elapsed := s.call("write_file", calls...).elapsed
			for i, path := range paths {
				expectContent(path, contents[i])
			}
			return elapsed
		}
	}
}

func editCall(size int) func(*server) sampler {
	return func(s *server) sampler {
		d := s.newEditedFile("edit.go", size)
		return func() time.Duration {
			elapsed := s.call("edit_file", d.nextEdit()).expectText("+" + d.getMiddleLine())
			expectContent(d.path, d.getContent())
			return elapsed
		}
	}
}

func moveCall(s *server) sampler {
	return moveBackAndForth(s, s.writeFile("move/here.go", s.generator.generate(4*kiB)), s.path("move/there.go"))
}

// moveBackAndForth moves a file or directory back and forth.
func moveBackAndForth(s *server, from, to string) sampler {
	return func() time.Duration {
		elapsed := s.call("move_file", args{"source": from, "destination": to}).elapsed
		mustGet(os.Stat(to))
		from, to = to, from
		return elapsed
	}
}

// expectCount checks that the text contains marker the expected number of times, and returns the elapsed time.
func (o response) expectCount(expected int, marker string) time.Duration {
	actual := strings.Count(o.text, marker)
	expect(actual == expected, "the response has %q %d times, not %d", marker, actual, expected)
	return o.elapsed
}

func listCall(s *server) sampler {
	const entries = 800
	s.populate("list", entries, entries, 64)
	return func() time.Duration {
		return s.call("list_directory", args{"path": s.path("list/0")}).expectCount(entries, "[FILE] ")
	}
}

func (u *suite) directoryTree(s *server) sampler {
	tree := s.copyTree(u.tree)
	entries := countEntries(tree, "")
	return func() time.Duration {
		return s.call("directory_tree", args{"path": tree}).expectCount(entries, `"name":`)
	}
}

func (u *suite) searchFiles(s *server) sampler {
	tree := s.copyTree(u.tree)
	entries := countEntries(tree, ".md")
	return func() time.Duration {
		return s.call("search_files", args{"path": tree, "pattern": "**/*.md"}).expectCount(entries, tree)
	}
}

// newMinimalWriteSampler times an atomic and durable file replacement, with no journal and no protocol.
func (u *suite) newMinimalWriteSampler(size int) sampler {
	w := u.newWorkspace()
	return func() time.Duration {
		content := w.generator.generateUnique(size)
		start := time.Now()
		file, dir := mustGet(os.Create(w.path("staged"))), mustGet(os.Open(w.dir))
		mustGet(file.WriteString(content))
		must(file.Sync(), file.Close(), os.Rename(file.Name(), w.path("target")), dir.Sync(), dir.Close())
		return time.Since(start)
	}
}
