package cli

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func newDetachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

var relayedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// reachesChild is always true: a console sends its events to every process on it.
func reachesChild(os.Signal) bool { return true }

// setPrivateUmask has nothing to do: what is made in a user's profile is private already.
func setPrivateUmask() {}
