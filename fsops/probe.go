package fsops

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// hungPaths has the paths at which a call of [Probe] has timed out and is still blocked.
var hungPaths sync.Map

// Probe returns the result of read, which reads at or under path, unless that takes more than a second, as on a
// hung mount. Until that call returns, further probes of the mount fail at once. It is for paths of other projects.
func Probe[T any](path string, read func() T) (result T, isResponsive bool) {
	ancestors := slices.Collect(Ancestors(path))
	for _, dir := range ancestors {
		if _, isHung := hungPaths.Load(dir); isHung {
			return result, false
		}
	}
	var reached atomic.Value // the innermost ancestor tried, which for a hung mount is its mount point
	reached.Store(path)
	done := make(chan T, 1)
	go func() {
		for _, dir := range slices.Backward(ancestors) {
			reached.Store(dir)
			_, _ = lstat(dir)
		}
		done <- read()
	}()
	select {
	case result = <-done:
		return result, true
	case <-time.After(time.Second):
	}
	hungPath := reached.Load()
	hungPaths.Store(hungPath, true)
	go func() {
		<-done
		hungPaths.Delete(hungPath)
	}()
	return result, false
}
