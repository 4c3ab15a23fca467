package treetest

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// OnWine reports whether the tests run under Wine, which sets this variable for every program.
func OnWine() bool { return runtime.GOOS == "windows" && os.Getenv("WINECONFIGDIR") != "" }

// HasSymlinks reports whether this user can make symlinks. On Windows that takes
// Developer Mode, and Wine reports success but makes none.
var HasSymlinks = sync.OnceValue(func() bool {
	dir, err := os.MkdirTemp("", "undofs-symlink-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	link := filepath.Join(dir, "link")
	_ = os.Symlink("target", link)
	_, err = os.Readlink(link)
	return err == nil
})

// RequireSymlinks skips the test where none can be made.
func RequireSymlinks(t T) {
	t.Helper()
	const reason = "no symlink can be made here"
	if HasSymlinks() {
		return
	}
	if test, canSkip := t.(interface{ Skip(args ...any) }); canSkip {
		test.Skip(reason)
	}
	t.Fatalf(reason)
}

// LinkIfSupported is [Link], or a regular file where symlinks are unsupported. It is for tests not about symlinks.
func LinkIfSupported(target string) string {
	if HasSymlinks() {
		return Link(target)
	}
	return target
}
