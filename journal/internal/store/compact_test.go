package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

func TestCompactionLosesNoConcurrentChange(t *testing.T) {
	t.Parallel()
	const writers, each = 4, 40
	f := newFixture(t)
	secret := filepath.Join(f.workDir, "secret")
	var committed sync.Map
	var group errgroup.Group
	for writer := range writers {
		process := f.openSecondProcess()
		group.Go(func() error {
			for i := range each {
				// Some chunks are shared with what is being forgotten.
				data := makeVersion(3)[:20_000] + fmt.Sprintln(writer, i)
				id, err := process.write(fmt.Sprint("file", writer), data)
				if _, reused := committed.Swap(id, data); err != nil || reused {
					return fmt.Errorf("change %d: reused %v: %w", id, reused, err)
				}
			}
			return nil
		})
	}
	for range 2 {
		process := f.openSecondProcess()
		group.Go(func() (err error) {
			for i := 0; i < 10 && err == nil; i++ {
				_, err = process.write("secret", makeVersion(3))
				err = errors.Join(err, process.Forget(ctx, secret, func(types.Removal) bool { return true }))
			}
			return err
		})
	}
	treetest.Must(t, group.Wait())
	for id, expected := range committed.Range {
		if data, err := f.readWritten(id.(uint64)); err != nil || data != expected {
			t.Fatalf("change %d is lost: %v", id, err)
		}
	}
	if problems := f.verifyProblems(); problems != "" {
		t.Fatal(problems)
	}
	if file, err := os.ReadFile(f.databasePath()); err != nil || bytes.Contains(file, []byte(makeVersion(3)[50_000:50_016])) {
		t.Fatalf("forgotten bytes are still in the file (%v)", err)
	}
}
