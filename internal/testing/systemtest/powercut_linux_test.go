package systemtest

import (
	"os"
	"path/filepath"
	"testing"

	"undofs/internal/testing/treetest"
)

// newWorkspaceOnImages returns a workspace with [twoDirectories], and a separate filesystem on each named directory.
func newWorkspaceOnImages(t *testing.T, directories ...string) (p *workspace, images []*image) {
	p = newWorkspace(t, newMinimalTree())
	for _, directory := range directories {
		images = append(images, p.mountImage(filepath.Join(p.root, directory)))
	}
	p.must(os.MkdirAll(filepath.Dir(p.state), 0o755))
	treetest.Write(t, p.work, newMinimalTree())
	for _, image := range images {
		image.sync()
	}
	return p, images
}

func TestPowerCut(t *testing.T) {
	for name, directories := range map[string][]string{
		"one disk":               {"."},
		"journal on its own":     {"work", "home"},
		"workspace on two disks": {"work/left", "work/right", "home"},
	} {
		t.Run(name, func(t *testing.T) {
			crashRepeatedly(t, chooseSize(1, 10), func(t *testing.T) (*workspace, func()) {
				p, images := newWorkspaceOnImages(t, directories...)
				return p, func() {
					for _, image := range images {
						image.cutPower()
					}
				}
			})
		})
	}
}

func TestPowerCutLosesWhatWasNotSynced(t *testing.T) {
	p, images := newWorkspaceOnImages(t, "work")
	treetest.Write(t, p.work, treetest.Tree{"synced": "kept"})
	images[0].sync()
	durable := p.readTree()
	treetest.Write(t, p.work, treetest.Tree{"unsynced": "lost"})
	images[0].cutPower()
	treetest.Equal(t, durable, p.readTree())
}
