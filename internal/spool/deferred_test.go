package spool

import (
	"encoding/json"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"undofs/internal/testing/treetest"
)

func TestWaitForDeferred(t *testing.T) {
	const timeout = 30 * time.Second
	for name, c := range map[string]struct {
		session, dir  string
		age, duration time.Duration // of the other worker; it has died if duration is 0
		expected      time.Duration
	}{
		"same session":      {"own", "/other", 0, time.Second, time.Second},
		"enclosing project": {"other", "/", 0, time.Second, time.Second},
		"unrelated project": {"other", "/other", 0, time.Second, 0},
		"dead worker":       {"own", "/project", 0, 0, 0},
		"stuck worker":      {"own", "/project", 20 * time.Second, time.Hour, 10 * time.Second},
		"already timed out": {"own", "/project", time.Minute, time.Hour, 0},
	} {
		t.Run(name, func(t *testing.T) {
			spool := New(t.TempDir())
			synctest.Test(t, func(t *testing.T) {
				data, _ := json.Marshal(deferredEvent{PID: -1, Session: c.session, Dir: c.dir, Time: time.Now().Add(-c.age)})
				treetest.Must(t, spool.write(spool.getPath("deferred", "1"), data))
				lock := flock.New(spool.getPath("deferred", "1"+lockSuffix))
				treetest.Must(t, lock.Lock())
				defer lock.Close()
				defer time.AfterFunc(c.duration, func() { _ = lock.Close() }).Stop()
				synctest.Wait()

				start := time.Now()
				treetest.Must(t, spool.WaitForDeferred(t.Context(), "own", []string{"/project"}, timeout))
				if elapsed := time.Since(start); elapsed < c.expected || elapsed > c.expected+pollInterval {
					t.Errorf("waited %v, expected %v", elapsed, c.expected)
				}
			})
		})
	}
}

func TestDeferredWarningIsTakenOnceByItsSession(t *testing.T) {
	spool := New(t.TempDir())
	for _, warning := range []string{"first", "", "second"} {
		finish, err := spool.Defer("own", "/project")
		treetest.Must(t, err)
		finish(warning)
	}
	for _, c := range []struct {
		session  string
		expected []string
	}{{"other", nil}, {"own", []string{"first", "second"}}, {"own", nil}} {
		if actual := spool.TakeWarnings(c.session); !slices.Equal(actual, c.expected) {
			t.Errorf("TakeWarnings(%q) = %q, expected %q", c.session, actual, c.expected)
		}
	}
}
