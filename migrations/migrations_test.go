package migrations

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"undofs/internal/testing/treetest"
)

// newLoggingStep returns a step that adds its name to a record, and then fails with err.
func newLoggingStep(name string, err error) step {
	return func(tx *bolt.Tx) error {
		bucket, createErr := tx.CreateBucketIfNotExists([]byte("log"))
		if createErr != nil {
			return createErr
		}
		return errors.Join(bucket.Put([]byte("log"), slices.Concat(bucket.Get([]byte("log")), []byte(name))), err)
	}
}

var errStep = errors.New("the step failed")

// newDatabase returns a database to which steps have been applied.
func newDatabase(t *testing.T, steps []step) *bolt.DB {
	db, err := bolt.Open(filepath.Join(t.TempDir(), "journal.db"), 0o600, &bolt.Options{NoSync: true})
	treetest.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	treetest.Must(t, db.Update(func(tx *bolt.Tx) error { return runSteps(tx, steps) }))
	return db
}

func TestRunSteps(t *testing.T) {
	a, b, c, failing := newLoggingStep("a", nil), newLoggingStep("b", nil), newLoggingStep("c", nil), newLoggingStep("c", errStep)
	for name, test := range map[string]struct {
		applied, known           []step
		expectedLog, expectedErr string
	}{
		"missing steps run in order":     {[]step{a}, []step{a, b, c}, "abc", "<nil>"},
		"a current journal runs no step": {[]step{a, b}, []step{a, b}, "ab", "<nil>"},
		"a failing step changes nothing": {[]step{a}, []step{a, b, failing}, "a", "migrating to format 3: the step failed"},
	} {
		db := newDatabase(t, test.applied)
		for range 2 { // no step runs twice
			if err := db.Update(func(tx *bolt.Tx) error { return runSteps(tx, test.known) }); fmt.Sprint(err) != test.expectedErr {
				t.Errorf("%s: got %v, expected %s", name, err, test.expectedErr)
			}
		}
		treetest.Must(t, db.View(func(tx *bolt.Tx) error {
			if log := string(tx.Bucket([]byte("log")).Get([]byte("log"))); log != test.expectedLog {
				t.Errorf("%s: the steps ran as %q, expected %q", name, log, test.expectedLog)
			}
			return nil
		}))
	}
}

func TestIsOutdated(t *testing.T) {
	for version, expected := range map[int]string{
		0:          "false its database's format version is missing or corrupt",
		1:          "true <nil>",
		Latest:     "false <nil>",
		Latest + 1: fmt.Sprint("false the journal has format ", Latest+1),
	} {
		db := newDatabase(t, slices.Repeat([]step{newLoggingStep("a", nil)}, version))
		treetest.Must(t, db.View(func(tx *bolt.Tx) error {
			if actual := fmt.Sprint(IsOutdated(tx)); !strings.HasPrefix(actual, expected) {
				t.Errorf("format %d: got %q, expected %q", version, actual, expected)
			}
			return nil
		}))
	}
}
