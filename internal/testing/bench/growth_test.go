package bench

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// workload prepares a sampler for n bytes, files or changes.
type workload func(s *server, n int) sampler

// BenchmarkInputSize times each tool and command at the size in its name, and at ten times that.
// Linear growth is 10, and quadratic growth 100.
func BenchmarkInputSize(b *testing.B) {
	u := newSuite(b)
	for _, row := range []struct {
		name string
		size int
		load workload
	}{
		{"tolerant match in 100 KiB", 100 * kiB, tolerantMatch},
		{"tolerant match among 10,000 like lines", 10_000, tolerantMatchAmongSimilarLines},
		{"no-match hint in 100 KiB", 100 * kiB, noMatchHint},
		{"`replaceAll`, 1,000 places", 1000, replaceAll},
		{"100 edits in one call", 100, manyEdits},
		{"diff of 100 KiB, wholly rewritten", 100 * kiB, diffAgainst(func(s *server, old string) string { return s.generator.generate(len(old)) })},
		{"diff of 100 KiB, lines reversed", 100 * kiB, diffAgainst(reverseLines)},
		{"edit in one line of 100 KiB", 100 * kiB, longLine},
		{"append to 10 MiB", 10 * miB, newFileWorkload("append_file", args{"content": "one more line\n"})},
		{"`tail` of 10 MiB", 10 * miB, newFileWorkload("read_text_file", args{"tail": 20})},
		{"`read_media_file`, 500 KiB", 500 * kiB, newFileWorkload("read_media_file", args{})},
		{"`get_file_info`, 1 MiB", miB, newFileWorkload("get_file_info", args{})},
		{"`read_multiple_files`, 20 files", 20, readMany},
		{"`list_directory_with_sizes`, 500 files", 500, newDirectoryWorkload("list_directory_with_sizes", args{"sortBy": "size"})},
		{"`directory_tree`, 500 files", 500, newDirectoryWorkload("directory_tree", args{})},
		{"`search_files`, 500 files", 500, newDirectoryWorkload("search_files", args{"pattern": "**/*.go"})},
		{"`search_content`, 500 files", 500, newDirectoryWorkload("search_content", args{"pattern": "func ", "limit": 100_000, "context": 1})},
		{"`create_directory`, 5 deep", 5, createDirectory},
		{"copy 1 MiB", miB, newCopyWorkload(func(s *server, n int) string { return s.writeFile("file", s.generator.generateUnique(n)) })},
		{"copy a directory of 100 files", 100, newCopyWorkload(populateDirectory)},
		{"move a directory of 100 files", 100, moveDirectory},
		{"recursive delete of 100 files", 100, deleteDirectory(false)},
		{"undo of that delete", 100, deleteDirectory(true)},
		{"batch of 50 edits", 50, batch},
		{"session undo, 100 changes", 100, u.sessionUndo},
		{"undo that merges, 100 KiB", 100 * kiB, mergingUndo},
		{"`history`, 100 changes", 100, listHistory},
		{"`log -p`, 100 changes", 100, u.afterEdits("+\tconst", "log", "-p", "--limit", "0")},
		{"`diff`, 100 changes", 100, u.afterEdits("+\tconst", "diff")},
		{"`sessions`, 100 changes", 100, u.afterEdits("mcptest", "sessions")},
		{"`status`, 100 changes", 100, u.afterEdits("", "status")},
		{"`report`, 100 changes", 100, u.afterEdits("", "report", "--output", "../report.html")},
		{"`verify`, 100 changes", 100, u.afterEdits("", "verify")},
		{"`blame`, 100 changes", 100, u.blame},
		{"`prune`, 100 changes", 100, u.afterFreshEdits("prune", "--older-than", "0s", "--yes")},
		{"`forget`, 100 changes", 100, u.afterFreshEdits("forget", "drafts", "--yes")},
	} {
		runGrowth(b, row.name, func() (small, large sampler) {
			return row.load(u.newServer(), row.size), row.load(u.newServer(), 10*row.size)
		})
		u.stopServers(0)
	}
}

func newPathSampler(s *server, tool string, call args, path string) sampler {
	s.syncDisk()
	return func() time.Duration {
		call["path"] = path
		return s.call(tool, call).elapsed
	}
}

func newFileWorkload(tool string, call args) workload {
	return func(s *server, n int) sampler {
		return newPathSampler(s, tool, call, s.writeFile("file", s.generator.generate(n)))
	}
}

func newDirectoryWorkload(tool string, call args) workload {
	return func(s *server, n int) sampler {
		s.populate("directory", n, n, kiB)
		return newPathSampler(s, tool, call, s.path("directory/0"))
	}
}

func readMany(s *server, n int) sampler {
	paths := s.populate("directory", n, n, 4*kiB)
	return func() time.Duration { return s.call("read_multiple_files", args{"paths": paths}).expectCount(n, s.dir) }
}

func createDirectory(s *server, n int) sampler {
	return func() time.Duration {
		must(os.RemoveAll(s.path("d")))
		return s.call("create_directory", args{"path": s.path(strings.Repeat("d/", n))}).elapsed
	}
}

func populateDirectory(s *server, files int) string {
	s.populate("directory", files, 20, 4*kiB)
	s.syncDisk()
	return s.path("directory")
}

func newCopyWorkload(create func(*server, int) string) workload {
	return func(s *server, n int) sampler {
		return func() time.Duration {
			must(os.RemoveAll(s.path("copy")))
			return s.call("copy_file", args{"source": create(s, n), "destination": s.path("copy")}).elapsed
		}
	}
}

func moveDirectory(s *server, n int) sampler {
	return moveBackAndForth(s, populateDirectory(s, n), s.path("moved"))
}

func deleteDirectory(timeTheUndo bool) workload {
	return func(s *server, n int) sampler {
		return func() time.Duration {
			path := populateDirectory(s, n)
			elapsed := s.call("delete_file", args{"path": path, "recursive": true}).elapsed
			if timeTheUndo {
				elapsed = s.call("undo", args{}).elapsed
				restored := countEntries(path, ".go")
				expect(restored == n, "%d of %d files came back", restored, n)
			}
			return elapsed
		}
	}
}

func batch(s *server, n int) sampler {
	drafts := s.newEditedFiles(n)
	return func() time.Duration {
		steps := listEdits(drafts, n)
		for _, step := range steps {
			step["tool"] = "edit_file"
		}
		return s.call("apply_changes", args{"changes": steps}).expectText(strconv.Itoa(n) + " steps")
	}
}

// makeEdits makes the given number of changes, five to a file.
func (s *server) makeEdits(changes int) []*editedFile {
	drafts := s.newEditedFiles(changes / 5)
	s.call("edit_file", listEdits(drafts, changes)...)
	return drafts
}

func (u *suite) sessionUndo(s *server, n int) sampler {
	return func() time.Duration {
		session := u.startServer(s.workspace, u.binary)
		return session.undoSession(session.makeEdits(n))
	}
}

func listHistory(s *server, n int) sampler {
	s.makeEdits(n)
	return func() time.Duration { return s.call("history", args{"limit": n}).expectText("Change 1") }
}

func (u *suite) afterEdits(expected string, command ...string) workload {
	return func(s *server, n int) sampler {
		s.makeEdits(n)
		return func() time.Duration { return u.runCLI(s.workspace, command...).expectText(expected) }
	}
}

func (u *suite) blame(s *server, n int) sampler {
	d := s.newEditedFile("blamed.go", 16*kiB)
	s.call("edit_file", listEdits([]*editedFile{d}, n)...)
	return func() time.Duration { return u.runCLI(s.workspace, "blame", d.path).expectText("draftRevision") }
}

func (u *suite) afterFreshEdits(command ...string) workload {
	return func(_ *server, n int) sampler {
		return func() time.Duration {
			s := u.newServer()
			s.makeEdits(n)
			return u.runCLI(s.workspace, command...).expectText("")
		}
	}
}

// newEditedFiles makes files for [listEdits].
func (w workspace) newEditedFiles(files int) (drafts []*editedFile) {
	for i := range files {
		drafts = append(drafts, w.newEditedFile("drafts/"+strconv.Itoa(i)+".go", 4*kiB))
	}
	return drafts
}

// listEdits returns the given number of edits, cycling through the files.
func listEdits(drafts []*editedFile, changes int) (calls []args) {
	for i := range changes {
		calls = append(calls, drafts[i%len(drafts)].nextEdit())
	}
	return calls
}

// undoSession undoes a session of edits, and checks the files.
func (s *server) undoSession(drafts []*editedFile) time.Duration {
	elapsed := s.call("undo", args{"session": "current"}).elapsed
	for _, d := range drafts {
		d.revision = 0
		expectContent(d.path, d.getContent())
	}
	return elapsed
}
