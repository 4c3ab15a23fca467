//go:build unix

package migrations_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
	"undofs/migrations"
)

var ctx = context.Background()

const sampleRoot, renamedProject = "/tmp/undofs-sample", "final"

func samplePath(format int, ending string) string {
	return filepath.Join("testdata", fmt.Sprint("format", format, ending))
}

// sampleFiles maps each file of the state directory to the suffix of its sample.
var sampleFiles = map[string]string{"journal.db": ".db.gz", "journal.log": ".log.gz"}

// unpackSample returns a state directory that holds a sample.
func unpackSample(t *testing.T, format int) string {
	dir := t.TempDir()
	for name, ending := range sampleFiles {
		packed, err := os.ReadFile(samplePath(format, ending))
		if format == 1 && name == "journal.log" {
			continue // it had none
		}
		treetest.Must(t, err)
		reader, err := gzip.NewReader(bytes.NewReader(packed))
		treetest.Must(t, err)
		data, err := io.ReadAll(reader)
		treetest.Must(t, err)
		treetest.Write(t, dir, treetest.Tree{name: string(data)})
	}
	return fsops.Canonical(dir)
}

func openJournal(t *testing.T, dir string, options journal.Options) (*journal.Journal, types.Scope) {
	j, err := journal.Open(dir, options)
	treetest.Must(t, err)
	t.Cleanup(j.Close)
	boundary, err := j.Boundary(fsops.Rules{Everywhere: true})
	treetest.Must(t, err)
	return j, types.Scope{Boundary: boundary}
}

// describeJournal reads all of a journal, and returns it as text.
func describeJournal(t *testing.T, dir string) string {
	j, scope := openJournal(t, dir, journal.Options{})
	out := new(strings.Builder)
	report, err := j.Verify(ctx)
	if err != nil || len(report.Problems) > 0 {
		t.Fatalf("verify: %v %q", err, report.Problems)
	}
	fmt.Fprintf(out, "verified %d changes, %d contents, %d bytes\n", report.Changes, report.Contents, report.Bytes)
	checkpoints, err := j.Checkpoints(ctx, scope)
	treetest.Must(t, err)
	for _, c := range checkpoints {
		fmt.Fprintf(out, "checkpoint %q after %d by %s\n", c.Name, c.After, c.Session)
	}
	scope.Paths = []string{sampleRoot} // found through the index
	for c, err := range j.Changes(ctx, types.Query{Scope: scope, IncludeCommands: true}) {
		treetest.Must(t, err)
		fmt.Fprintln(out, "change", c.ID, c.Time, c.Session, c.Client, c.Tool, c.Command, c.Undoes, c.UndoneBy, c.Dropped, len(c.Files))
		describeAttribution(out, c)
		for i, step := range c.Files[:min(len(c.Files), 8)] {
			fmt.Fprintf(out, "  %s %q %q +%d -%d at %d\n", c.Files[i].Action, step.Path, step.From, step.Added, step.Removed, step.Offset)
			describeFlags(out, map[string]bool{
				"followed": step.Followed, "ignored": step.Ignored, "moved in": step.MovedIn,
				"partial": step.Partial, "repository": step.RepositoryRemoved,
			})
			for side, state := range []fsops.State{step.Before, step.After} {
				if state.Exists() {
					contents := "no contents" // of an append to a large file, the change has only the end
					if step.Offset == 0 {
						contents = computeDigest(j.StateAt(ctx, step.Path, types.Revision{ID: c.ID, Before: side == 0}))
					}
					fmt.Fprintf(out, "    %v %q %o %v %s\n", state.Kind, state.Target, state.Meta.Mode, state.Meta.Xattrs, contents)
				}
			}
		}
	}
	describeTables(t, out, j)
	return out.String()
}

// Fields that format 1 lacked are described only where present, so that its expected text is unchanged.

func describeAttribution(out io.Writer, c *types.Change) {
	if c.Turn != 0 {
		fmt.Fprintf(out, "  turn %d %q\n", c.Turn, c.Prompt)
	}
	for _, head := range c.Heads {
		fmt.Fprintf(out, "  head %s %s %s %q\n", head.Root, head.Commit, head.Branch, head.Moves)
	}
	for _, ref := range c.Refs {
		fmt.Fprintln(out, "  ref", ref.Action, ref.Name, ref.Old, ref.New)
	}
	describeFlags(out, map[string]bool{"uncertain": c.Uncertain, "outside": c.Outside, "overlapped " + c.Overlapped: c.Overlapped != ""})
}

func describeFlags(out io.Writer, flags map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if flags[name] {
			fmt.Fprintln(out, "   ", name)
		}
	}
}

func describeTables(t *testing.T, out io.Writer, j *journal.Journal) {
	unchanged := filepath.Join(sampleRoot, renamedProject, "unchanged")
	if content, err := j.StateAt(ctx, unchanged, types.Revision{ID: math.MaxUint32}); err == nil {
		fmt.Fprintln(out, "seen", unchanged, computeDigest(content, nil))
	}
	boundary, err := j.Boundary(fsops.Rules{Everywhere: true})
	treetest.Must(t, err)
	scope := types.Scope{Boundary: boundary, Paths: []string{filepath.Join(sampleRoot, "lines")}}
	for change, err := range j.Changes(ctx, types.Query{Scope: scope}) {
		treetest.Must(t, err)
		review, err := j.Review(ctx, types.Query{Scope: scope, After: change.ID - 1, Before: change.ID + 1})
		treetest.Must(t, err)
		for _, file := range review.Files {
			if state, _ := review.GetState(ctx, file); state == types.StateKept {
				fmt.Fprintln(out, "kept", file.Path, file.Changes)
			}
		}
		for _, comment := range review.Comments {
			fmt.Fprintf(out, "comment %s %d-%d %q\n", comment.Path, comment.First, comment.Last, comment.Text)
		}
	}
}

func computeDigest(content io.Reader, err error) string {
	if err != nil {
		return "no contents"
	}
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	return fmt.Sprintf("%d bytes %.8x %v", size, hash.Sum(nil), err)
}

func TestEverySampleOpensWhole(t *testing.T) {
	for format := 1; format <= migrations.Latest; format++ {
		expected, err := os.ReadFile(samplePath(format, ".txt"))
		treetest.Must(t, err)
		dir := unpackSample(t, format)
		if difference := cmp.Diff(string(expected), describeJournal(t, dir)); difference != "" {
			t.Errorf("format %d (-expected +actual):\n%s", format, difference)
		}
		j, scope := openJournal(t, dir, journal.Options{})
		treetest.Must(t, j.SetCheckpoint(ctx, scope, "still writable"))
	}
}

func TestNewerJournalIsNotModified(t *testing.T) {
	path := filepath.Join(unpackSample(t, migrations.Latest), "journal.db")
	db, err := bolt.Open(path, 0o600, nil)
	treetest.Must(t, err)
	treetest.Must(t, errors.Join(db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("format")).Put([]byte("version"), binary.BigEndian.AppendUint32(nil, uint32(migrations.Latest+1)))
	}), db.Close()))
	before, err := os.ReadFile(path)
	treetest.Must(t, err)
	j, scope := openJournal(t, filepath.Dir(path), journal.Options{})
	if err := j.SetCheckpoint(ctx, scope, "refused"); !errors.As(err, new(*migrations.NewerError)) {
		t.Fatalf("got %v", err)
	}
	if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
		t.Fatalf("the file has changed (%v)", err)
	}
}
