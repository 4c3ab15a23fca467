package journal_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
)

// The change only creates files, so the bare mount point looks like its directory before the change.
func TestRecoveryWaitsForADiskThatIsMountedLate(t *testing.T) {
	for calls, crashed := 0, true; crashed; calls++ {
		f := newFixture(t, tree{"project": directory})
		disk := filepath.Join(filepath.Dir(f.root), "disk")
		treetest.Must(t, os.Mkdir(disk, 0o755))
		if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, ""); err != nil {
			t.Skipf("this needs to mount, which is not possible here: %v", err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
		whileMounted := func(work func()) {
			treetest.Must(t, syscall.Mount(disk, f.path("project"), "", syscall.MS_BIND, ""))
			defer func() { treetest.Must(t, syscall.Unmount(f.path("project"), syscall.MNT_DETACH)) }()
			work()
		}
		f.commit(write("elsewhere", "0"))
		whileMounted(func() { crashed = f.crash(calls, write("project/a", "a"), write("project/b", "b")) })
		f.commit(write("elsewhere", "1"))
		whileMounted(func() {
			expected := tree{}
			if len(f.listActiveChanges()) > 0 {
				expected = tree{"a": "a", "b": "b"}
			}
			treetest.Equal(t, expected, treetest.Read(t, f.path("project")))
		})
	}
}

// Disks are often remounted read-only after a crash.
func TestRecoveryWaitsForADiskThatIsReadOnly(t *testing.T) {
	start := tree{"project/disk/a": "old a", "project/disk/log": "1\n", "project/b": "old b"}
	changes := map[string][]op{
		"one file":  {write("project/disk/a", "new a")},
		"two disks": {write("project/disk/a", "new a"), appendTo("project/disk/log", "2\n"), write("project/b", "new b")},
	}
	for name, steps := range changes {
		t.Run(name, func(t *testing.T) {
			whole := newFixture(t, start)
			before := treetest.Read(t, whole.path("project"))
			whole.commit(steps...)
			after := treetest.Read(t, whole.path("project"))
			for calls, crashed := 0, true; crashed; calls++ {
				f := newFixture(t, start)
				f.commit(write("elsewhere", "0"))
				crashed = f.crash(calls, steps...)
				withReadOnlyMount(t, f.path("project/disk"), func() { f.commit(write("elsewhere", "1")) })
				expected := before
				if len(f.listActiveChanges()) > 0 {
					expected = after
				}
				treetest.Equal(t, expected, treetest.Read(t, f.path("project")))
			}
		})
	}
}

func withReadOnlyMount(t *testing.T, dir string, work func()) {
	if err := syscall.Mount(dir, dir, "", syscall.MS_BIND, ""); err != nil {
		t.Skipf("this needs to mount, which is not possible here: %v", err)
	}
	defer func() { treetest.Must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) }()
	treetest.Must(t, syscall.Mount("", dir, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	work()
}
