// Package parallel runs indexed jobs on a bounded number of goroutines.
// Unlike errgroup, it starts no goroutine for each job, and a job's panic reaches the caller.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// CPU returns the number of workers for CPU-bound jobs.
func CPU() int { return runtime.GOMAXPROCS(0) }

// Disk is the number of workers for jobs that wait on syncs, which the disk can merge.
const Disk = 16

// Each calls job(0) to job(n-1), starting them in order. It returns the first error, after which it starts no more.
func Each(n, workers int, job func(i int) error) (failure error) {
	if n == 1 {
		return job(0)
	}
	var (
		next                   atomic.Int64
		firstError, firstPanic sync.Once
		panicked               any
		running                sync.WaitGroup
	)
	work := func() {
		defer func() {
			next.Store(int64(n)) // the other workers start no more jobs
			if value := recover(); value != nil {
				firstPanic.Do(func() { panicked = value })
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := job(i); err != nil {
				firstError.Do(func() { failure = err })
				return
			}
		}
	}
	for range min(n, workers) - 1 {
		running.Go(work)
	}
	work()
	running.Wait()
	if panicked != nil {
		panic(panicked)
	}
	return failure
}
