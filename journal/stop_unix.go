//go:build unix

package journal

import (
	"os"
	"os/signal"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"undofs/journal/internal/store"
)

// DeferStopSignal installs a handler that delays the effect of SIGTSTP (Ctrl-Z) until this process
// holds no journal's lock, so that a suspended process blocks no other. A program calls it once.
func DeferStopSignal() {
	if session, _ := unix.Getsid(0); session == unix.Getpgrp() {
		return // no shell could resume this process group, so the kernel ignores SIGTSTP
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, unix.SIGTSTP, unix.SIGCONT)
	go func() {
		var isRequested atomic.Bool // cleared by a SIGCONT that arrives before the process has stopped
		for received := range signals {
			isRequested.Store(received == unix.SIGTSTP)
			if received != unix.SIGTSTP {
				continue
			}
			go store.WhileUnlocked(func() {
				if isRequested.Swap(false) {
					_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
					time.Sleep(10 * time.Millisecond) // the signal may be delivered to another thread first
				}
			})
		}
	}()
}
