package migrations_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
	"undofs/migrations"
)

var regenerate = flag.Bool("regenerate", false, "write the sample journal of the latest format")

func TestRegenerate(t *testing.T) {
	if !*regenerate {
		t.Skip("runs with -regenerate")
	}
	treetest.Must(t, os.Mkdir(sampleRoot, 0o755))
	defer os.RemoveAll(sampleRoot)
	dir := fsops.Canonical(t.TempDir())
	recordEveryKind(t, dir)
	sample := treetest.Tree{}
	for name, ending := range sampleFiles {
		data, err := os.ReadFile(filepath.Join(dir, name))
		treetest.Must(t, err)
		var packed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
		_, err = writer.Write(data)
		treetest.Must(t, errors.Join(err, writer.Close()))
		sample[samplePath(migrations.Latest, ending)] = packed.String()
	}
	sample[samplePath(migrations.Latest, ".txt")] = describeJournal(t, dir)
	treetest.Write(t, ".", sample)
}

// recorder writes the sample, with a fake clock.
type recorder struct {
	*testing.T
	journal *journal.Journal
	scope   types.Scope
	origin  journal.Origin
	now     time.Time
	calls   int
}

func recordEveryKind(t *testing.T, dir string) {
	r := &recorder{T: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), origin: journal.Origin{Session: "sample", Client: "test", Tool: "apply_changes"}}
	r.journal, r.scope = openJournal(t, dir, journal.Options{Now: func() time.Time { return r.now }, KeepBytes: 10 << 30})
	r.recordDropped()
	r.recordServerChanges()
	r.recordCaptures()
	r.journal.Close() // all so far goes into the database, and the rest stays in the log
	r.recordGitChanges()
}

func at(name string) string { return filepath.Join(sampleRoot, name) }

func confirmAll(types.Removal) bool { return true }

func (r *recorder) must(err error) { r.Helper(); treetest.Must(r.T, err) }

func (r *recorder) commitChange(build func(*journal.Plan) error) uint64 {
	r.now = r.now.Add(time.Hour)
	result, err := r.journal.Commit(ctx, journal.Request{Origin: r.origin, Boundary: r.scope.Boundary, Build: build})
	r.must(err)
	return result.ID
}

func (r *recorder) write(name, data string) uint64 {
	return r.commitChange(func(p *journal.Plan) error { return p.Write(at(name), []byte(data)) })
}

func (r *recorder) extend(name string) {
	r.commitChange(func(p *journal.Plan) error {
		return p.Append(at(name), func([]byte) ([]byte, error) { return []byte("appended\n"), nil })
	})
}

func (r *recorder) undo(undo journal.Undo) {
	undo.Boundary = r.scope.Boundary
	_, err := r.journal.Undo(ctx, r.origin, undo)
	r.must(err)
}

// beginCall opens a call of an agent, and returns what ends it.
func (r *recorder) beginCall(session, project, command string) (end func()) {
	r.calls++
	call := types.Capture{Tool: "Bash", Command: command, Call: fmt.Sprint("call ", r.calls), Project: at(project)}
	call.Agent = &types.Agent{Session: session, Client: "test"}
	_, err := r.journal.BeginCapture(ctx, call)
	r.must(err)
	return func() {
		r.now = r.now.Add(time.Minute)
		_, err := r.journal.EndCapture(ctx, types.Capture{Call: call.Call}, types.CallResult{})
		r.must(err)
	}
}

func (r *recorder) captureShell(project, command string) {
	end := r.beginCall("agent", project, command)
	gittest.Sh(r.T, at(project), command)
	end()
}

func (r *recorder) recordDropped() {
	r.write("pruned", "dropped by prune\n")
	r.now = r.now.Add(time.Hour)
	r.must(r.journal.Prune(ctx, time.Minute, confirmAll))
	r.must(os.Mkdir(at("secrets"), 0o755))
	r.captureShell("secrets", "echo dropped by forget > forgotten")
	r.must(r.journal.Forget(ctx, at("secrets/forgotten"), confirmAll))
}

func (r *recorder) recordServerChanges() {
	treetest.Write(r.T, sampleRoot, treetest.Tree{"tree/file": "one\ntwo\n", "tree/link": treetest.Link("file"), "lines": "1\n2\n3\n4\n5\n"})
	r.must(unix.Setxattr(at("tree/file"), "user.note", []byte("kept"), 0))
	r.write("tree/file", "one\n2\n")
	r.write("caf\xe9", "\x00binary\xff")
	r.write("chunks", strings.Repeat("a line of a file that has several chunks\n", 4000))
	r.extend("chunks")
	r.extend("tree/file")
	r.undo(journal.Undo{})
	r.must(r.journal.SetCheckpoint(ctx, types.Scope{Boundary: r.scope.Boundary, Paths: []string{sampleRoot}, Session: "sample"}, "halfway"))
	r.commitChange(func(p *journal.Plan) error {
		return errors.Join(p.MakeDir(at("tree")), p.Move(at("tree"), at("moved")), p.Copy(at("moved"), at("copy")))
	})
	r.commitChange(func(p *journal.Plan) (err error) { // enough steps for all so far to be indexed
		for i := range 256 {
			err = errors.Join(err, p.MakeDir(at(fmt.Sprint("many/", i))))
		}
		return err
	})
	r.commitChange(func(p *journal.Plan) error { return p.Delete(at("moved"), true) })
	r.undo(journal.Undo{})
	r.undo(journal.Undo{Redo: true})

	edited := r.write("lines", "one\n2\n3\n4\nfive\n")
	r.undo(journal.Undo{Paths: []string{at("lines")}, ID: edited, Lines: []types.LineRange{{First: 1, Last: 1}}})
	review, err := r.journal.Review(ctx, types.Query{Boundary: r.scope.Boundary, After: edited - 1, Before: edited + 1})
	r.must(err)
	r.must(review.SetKept(ctx, nil, true))
	_, err = review.AddComment(ctx, types.Comment{Path: at("lines"), First: 5, Last: 5, Text: "why five?"})
	r.must(err)
	r.origin.Session = "cancelling"
	r.write("passing", "comes and goes\n")
	r.commitChange(func(p *journal.Plan) error { return p.Delete(at("passing"), false) })
	r.write("staying", "is undone\n")
	r.undo(journal.Undo{Session: "cancelling", All: true})
}

func (r *recorder) recordCaptures() {
	treetest.Write(r.T, sampleRoot, treetest.Tree{"draft/file": "before\n", "draft/unchanged": "only a scan has this\n", "beyond": "moved in\n"})
	_, err := r.journal.BeginTurn(ctx, types.Agent{Session: "agent", Client: "test"}, types.Prompt{Text: "make it so"})
	r.must(err)
	time.Sleep(50 * time.Millisecond) // so that beyond is older than the scan, by the disk's clock too
	r.captureShell("draft", "echo after the command > file; mv ../beyond .")
	r.must(os.WriteFile(at("draft/file"), []byte("typed by a person\n"), 0))
	endOther := r.beginCall("other", "draft", "sleep 1")
	r.captureShell("draft", "echo overlapped > file")
	endOther()
	r.must(os.Rename(at("draft"), at(renamedProject)))
	r.beginCall("agent", renamedProject, "still under way")
}

func (r *recorder) recordGitChanges() {
	gittest.Home(r.T)
	r.Setenv("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
	r.Setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z")
	gittest.Sh(r.T, sampleRoot, `git init -q --template= -b main repository; cd repository
		echo ignored > .gitignore; echo main > file; git add -A; git commit -qm first
		git switch -qc fix; echo fix > file; git commit -qam fix`)
	r.captureShell("repository", "git switch -q main; echo edited >> file; echo built > ignored")
	r.captureShell("repository", "git branch -qD fix")
	r.captureShell("repository", "git log -0")
	r.captureShell("repository", "rm -rf .git")
}
