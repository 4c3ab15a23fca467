package fairlock

import (
	"errors"
	"os"
	"testing"
	"time"

	"undofs/internal/progress"
	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

func noActivity() int64 { return 0 }

func TestTimeoutCountsOnlyTimeWithoutProgress(t *testing.T) {
	const timeout = 10 * heartbeatInterval
	lock := Lock{Dir: t.TempDir(), Timeout: timeout}
	var meter, waits progress.Meter
	working := progress.WithMeter(t.Context(), &meter)
	unlock, err := lock.Acquire(working, noActivity)
	treetest.Must(t, err)
	defer unlock()
	result := make(chan error, 1)
	go func() {
		_, err := lock.Acquire(progress.WithMeter(t.Context(), &waits), noActivity)
		result <- err
	}()
	// The waiter counts at most one step per heartbeat, so this loop lasts twice the timeout.
	for waits.Steps() < int64(2*timeout/heartbeatInterval) {
		_ = progress.Step(working)
		select {
		case err := <-result:
			t.Fatalf("Acquire returned while the holder was making progress: %v", err)
		case <-time.After(heartbeatInterval / 10):
		}
	}
	if err := <-result; !errors.As(err, new(*types.BusyError)) {
		t.Fatalf("after the holder stalled: got %v, expected a BusyError", err)
	}
}

func TestLaterWaitersDoNotWaitForAStalledHolder(t *testing.T) {
	dir := t.TempDir()
	unlock, err := Lock{Dir: dir}.Acquire(t.Context(), noActivity)
	treetest.Must(t, err)
	for _, timeout := range []time.Duration{time.Millisecond, time.Hour} {
		_, err := Lock{Dir: dir, Timeout: timeout}.Acquire(t.Context(), noActivity)
		if busy, ok := errors.AsType[*types.BusyError](err); !ok || busy.PID != os.Getpid() {
			t.Fatalf("timeout %s: got %v, expected a BusyError with process %d", timeout, err, os.Getpid())
		}
	}
	unlock()
	unlock, err = Lock{Dir: dir, Timeout: time.Hour}.Acquire(t.Context(), noActivity)
	treetest.Must(t, err)
	unlock()
}

func TestAcquireWhileAnotherProcessHoldsAFile(t *testing.T) {
	for name, test := range map[string]struct {
		lockedFiles []string
		timeout     time.Duration
		isBusy      bool
	}{
		"no holder":                     {nil, time.Hour, false},
		"a stopped waiter is bypassed":  {[]string{queueName}, time.Hour, false},
		"a stopped holder":              {[]string{lockName}, time.Millisecond, true},
		"a stopped holder and a waiter": {[]string{queueName, lockName}, time.Millisecond, true},
	} {
		t.Run(name, func(t *testing.T) {
			lock := Lock{Dir: t.TempDir(), Timeout: test.timeout}
			for _, file := range test.lockedFiles {
				release, err := LockFile(t.Context(), lock.path(file))
				treetest.Must(t, err)
				defer release()
			}
			unlock, err := lock.Acquire(t.Context(), noActivity)
			if err == nil {
				unlock()
			}
			if isBusy := errors.As(err, new(*types.BusyError)); isBusy != test.isBusy || !isBusy && err != nil {
				t.Errorf("error = %v, expected a BusyError: %t", err, test.isBusy)
			}
		})
	}
}
