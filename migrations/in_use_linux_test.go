package migrations_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
	"undofs/migrations"
)

// inUseDir is where testdata/in-use.sh made its sample. A journal's paths are absolute, so it is unpacked there again.
const inUseDir = "/tmp/undofs-sample-in-use"

func inUsePath(name string) string { return filepath.Join(inUseDir, name) }

func unpackInUse(t *testing.T, format int) {
	lock := flock.New(os.TempDir(), flock.SetFlag(os.O_RDONLY)) // against another run of this test
	treetest.Must(t, lock.Lock())
	t.Cleanup(func() { treetest.Must(t, errors.Join(os.RemoveAll(inUseDir), lock.Close())) })
	treetest.Must(t, errors.Join(os.RemoveAll(inUseDir), os.Mkdir(inUseDir, 0o755)))
	if output, err := exec.Command("tar", "-C", inUseDir, "-xpzf", samplePath(format, "-in-use.tar.gz")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// useSample completes every operation that was in progress in the sample.
func useSample(t *testing.T) {
	j, scope := openJournal(t, inUsePath("state"), journal.Options{})
	_, err := j.CatchUp(ctx, scope)
	treetest.Must(t, err)
	for name, expected := range map[string]string{"idle/seen": "only a baseline has this\n", "work/src/deleted": "old src/deleted\n", "work/a": "old a\n"} {
		reader, err := j.StateAt(ctx, inUsePath(name), types.Revision{ID: 2})
		treetest.Must(t, err)
		if actual, _ := io.ReadAll(reader); string(actual) != expected {
			t.Errorf("%s was %q", name, actual)
		}
	}
	// The sample's files are owned by root, so only root can restore them.
	if os.Geteuid() == 0 {
		undoSample(t, j, scope)
	}
	treetest.Must(t, j.Forget(ctx, inUsePath("work/.env"), confirmAll))
	for name, data := range treetest.Read(t, j.Dir()) {
		if strings.Contains(data, "hunter2") {
			t.Errorf("%s still holds a forgotten command", name)
		}
	}
	if report, err := j.Verify(ctx); err != nil || len(report.Problems) > 0 {
		t.Errorf("verify: %v %q", err, report.Problems)
	}
	j.Close()
}

func undoSample(t *testing.T, j *journal.Journal, scope types.Scope) {
	changes, err := j.History(ctx, types.Query{Scope: scope})
	treetest.Must(t, err)
	// The number of changes varies, since the open calls may have expired by now.
	var names []string
	for _, change := range changes {
		for _, file := range change.Files {
			names = append(names, filepath.Base(file.Path))
		}
	}
	slices.Sort(names)
	if actual, expected := strings.Join(names, " "), ".env deleted edited note src"; actual != expected {
		t.Errorf("the history has %q, expected %q", actual, expected)
	}
	for _, change := range changes {
		_, err := j.Undo(ctx, journal.Origin{Session: "test"}, journal.Undo{Scope: scope, ID: change.ID})
		treetest.Must(t, err)
	}
	expected := treetest.Tree{"a": "old a\n", "b": "old b\n", "c": "old c\n", "edited": "old edited\n", "src": treetest.Directory, "src/deleted": "old src/deleted\n"}
	treetest.Equal(t, expected, treetest.Read(t, inUsePath("work")))
	if note, _ := os.ReadFile(inUsePath("note")); string(note) != "old note\n" {
		t.Errorf("the note is %q", note)
	}
}

// TestSamplesInUse makes the disk fail permanently at each call in turn, as a kill would, and then restarts.
func TestSamplesInUse(t *testing.T) {
	for format := 1; format < migrations.Latest; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) { sweepInUse(t, format) })
	}
}

func sweepInUse(t *testing.T, format int) {
	for allowed, interrupted := 0, true; interrupted; allowed++ {
		t.Run("", func(t *testing.T) {
			unpackInUse(t, format)
			disk, failed := newFailingDisk(allowed)
			j, scope := openJournal(t, inUsePath("state"), journal.Options{Disk: disk})
			_, _ = j.CatchUp(ctx, scope)
			j.Close()
			interrupted = failed()
			useSample(t)
		})
		interrupted = interrupted && !t.Failed()
	}
}

func newFailingDisk(allowed int) (disk fsops.Disk, failed func() bool) {
	var calls atomic.Int64
	disk.Intercept = func(_, _ string, call func() error) error {
		if calls.Add(1) > int64(allowed) {
			return syscall.EIO
		}
		return call()
	}
	return disk, func() bool { return calls.Load() > int64(allowed) }
}
