package fsops

import (
	"testing"
	"testing/synctest"
)

func TestProbeSkipsAHungPathUntilItResponds(t *testing.T) {
	dir := Canonical(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		expectProbe := func(path string, read func() bool, expected bool) {
			t.Helper()
			if result, isResponsive := Probe(path, read); result != expected || isResponsive != expected {
				t.Errorf("Probe(%s) = %v, %v; expected both %v", path, result, isResponsive, expected)
			}
		}
		unblock, succeed := make(chan bool), func() bool { return true }
		expectProbe(Join(dir, "hung"), func() bool { return <-unblock }, false)
		expectProbe(Join(Join(dir, "hung"), "file"), succeed, false)
		expectProbe(Join(dir, "other"), succeed, true)
		close(unblock)
		synctest.Wait()
		expectProbe(Join(dir, "hung"), succeed, true)
	})
}
