//go:build !linux

package fairlock

import (
	"os"
	"strconv"
)

// recordHolder stores this process's ID beside the lock file at path.
func recordHolder(path string) {
	_ = os.WriteFile(path+".pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
}

// findHolder returns the ID of the last undofs process that locked path, or 0 if that is unknown.
func findHolder(path string) int {
	text, _ := os.ReadFile(path + ".pid")
	pid, _ := strconv.Atoi(string(text))
	return pid
}
