package capture

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// isProcessRunning checks the wait state, because an exited process can be opened while any handle to it exists.
func isProcessRunning(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing was written
	state, _ := windows.WaitForSingleObject(process, 0)
	return state != windows.WAIT_OBJECT_0
}

// getCPUTime returns the user and kernel time of this process.
func getCPUTime() time.Duration {
	const unit = 100 * time.Nanosecond
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // fails only for an invalid handle
	length := func(t windows.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 + time.Duration(t.LowDateTime)) * unit
	}
	return length(kernel) + length(user)
}
