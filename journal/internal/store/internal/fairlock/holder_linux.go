package fairlock

import (
	"fmt"
	"os"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// recordHolder does nothing, since the kernel lists the holder of every lock.
func recordHolder(string) {}

// findHolder returns the ID of the process that has locked path, or 0 if that is unknown.
func findHolder(path string) (pid int) {
	var stat unix.Stat_t
	locks, err := os.ReadFile("/proc/locks")
	if err != nil || unix.Stat(path, &stat) != nil {
		return 0
	}
	// The device is not compared, since on Btrfs and OverlayFS it differs from that of stat.
	pattern := regexp.MustCompile(fmt.Sprintf(`(?m)^\d+: FLOCK +\w+ +WRITE +(\d+) \w+:\w+:%d `, stat.Ino))
	if match := pattern.FindSubmatch(locks); match != nil {
		pid, _ = strconv.Atoi(string(match[1]))
	}
	return pid
}
