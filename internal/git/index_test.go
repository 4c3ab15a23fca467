package git

import (
	"os"
	"path/filepath"
	"testing"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
)

func TestCorruptIndexDoesNotPanic(t *testing.T) {
	gittest.Home(t)
	for _, version := range []string{"2", "4"} {
		root := gittest.Repo(t, "mkdir d; touch a d/b d/c; git add -A; git update-index --index-version "+version)
		data, err := os.ReadFile(filepath.Join(root, ".git", "index"))
		treetest.Must(t, err)
		if index := (&Index{}); !index.parse(data, 20) || !index.Tracks("d") || index.Tracks("b") {
			t.Fatalf("version %s is misread", version)
		}
		for at := range data {
			(&Index{}).parse(data[:at], 20)
			data[at] ^= 0xff
			(&Index{}).parse(data, 20)
			data[at] ^= 0xff
		}
	}
}
