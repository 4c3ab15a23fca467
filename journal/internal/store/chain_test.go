package store_test

import (
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestTheChainStillCoversAnEntryWhoseCommandIsErased(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		change   func(*bolt.Bucket) error
		expected string
	}{
		{"nothing else", func(*bolt.Bucket) error { return nil }, ""},
		{"altered", forgeEntry(2), "change 2 was altered, and not by forget"},
		{"removed", deleteKey(encodeKey(2)), "the hash chain breaks before change 3"},
		{"the entry before it altered", forgeEntry(1), "the hash chain breaks before change 2"},
		{"the erasure entry removed", deleteKey(encodeKey(4)), "change 2 was altered, and not by forget"},
		{"the erasure entry altered", forgeEntry(4), "the hash chain does not match the stored head"},
	} {
		f := newFixture(t)
		for _, name := range []string{"before", "key", "after"} {
			_, err := f.Commit(ctx, journal.Request{Command: "write " + name, Boundary: f.scope.Boundary, Build: func(p *journal.Plan) error {
				return p.Write(filepath.Join(f.workDir, name), []byte(name))
			}})
			treetest.Must(t, err)
		}
		treetest.Must(t, f.Forget(ctx, filepath.Join(f.workDir, "key"), func(types.Removal) bool { return true }))
		f.modifyBucket("entries", c.change)
		if actual := f.verifyProblems(); !strings.Contains(actual, c.expected) || c.expected == "" && actual != "" {
			t.Errorf("%s: verify gives %q, expected %q", c.name, actual, c.expected)
		}
	}
}
