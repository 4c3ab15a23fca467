package clienttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// binaryVariable is set for the run inside the namespace.
const binaryVariable = "UNDOFS_CLIENTTEST_BINARY"

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv("UNDOFS_CLIENTS") == "":
		return
	case os.Getenv(binaryVariable) == "":
		err = runOffline()
	default:
		err = enableLoopback()
		if err == nil {
			m.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runOffline builds undofs, and runs the tests again without a network.
func runOffline() error {
	dir, err := os.MkdirTemp("", "undofs-clienttest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "undofs")
	if output, err := exec.Command("go", "build", "-o", binary, "undofs/cmd/undofs").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), binaryVariable+"="+binary)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return tests.Run()
}

func enableLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
