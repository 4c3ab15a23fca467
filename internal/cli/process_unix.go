//go:build unix

package cli

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func newDetachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

var relayedSignals = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}

// reachesChild reports whether a signal has probably come from the keyboard,
// which sends it to the command as well.
func reachesChild(signal os.Signal) bool {
	if signal != unix.SIGINT && signal != unix.SIGQUIT {
		return false
	}
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

// setPrivateUmask keeps the files and directories that this process makes from other users.
func setPrivateUmask() { syscall.Umask(0o077) }
