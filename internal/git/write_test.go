package git

import (
	"bytes"
	"testing"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
)

func TestWriteBlobsStoresExactBytes(t *testing.T) {
	gittest.Home(t)
	repo := Open(gittest.Repo(t, "git config core.autocrlf true"))
	contents := [][]byte{{}, []byte("no newline"), []byte("a\r\n"), []byte("\x00\ndone\n"), []byte("a\r\n")}
	ids, err := repo.WriteBlobs(t.Context(), contents...)
	treetest.Must(t, err)
	blobs := repo.NewBlobReader(t.Context())
	defer blobs.Close()
	for i, expected := range contents {
		if actual, err := blobs.ReadAll(ids[i], 100); !bytes.Equal(actual, expected) || err != nil {
			t.Errorf("blob %d: actual %q and error %v, expected %q", i, actual, err, expected)
		}
	}
}
