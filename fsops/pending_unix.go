//go:build unix

package fsops

import (
	"os"

	"github.com/google/renameio/v2"
)

// PendingFile is a temporary file that is renamed to its final name once it is complete and synced.
type PendingFile struct {
	*renameio.PendingFile
	root *os.Root
}

func (d *Dir) newPendingFile(name string, mode os.FileMode) (*PendingFile, error) {
	root, err := d.openRoot()
	if err != nil {
		return nil, err
	}
	file, err := renameio.NewPendingFile(name, renameio.WithRoot(root), renameio.WithPermissions(mode))
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	return &PendingFile{file, root}, nil
}

// Publish syncs the file and gives it its name. The caller syncs the directory.
func (f *PendingFile) Publish() error { return f.CloseAtomicallyReplace() }

// Discard removes the file unless it was published.
func (f *PendingFile) Discard() {
	_ = f.Cleanup()
	_ = f.root.Close()
}
