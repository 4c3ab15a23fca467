package scan

import (
	"testing"

	"undofs/fsops"
	"undofs/internal/home"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

func TestEntriesThatAreNotOpened(t *testing.T) {
	dir := &directory{path: t.TempDir()}
	shared := &sharedState{journal: &txn.Journal{}, credentials: home.Credentials{fsops.Join(dir.path, ".netrc")}}
	s := &scanner{sharedState: shared, maxFileBytes: 10, largeFileReason: types.LargeFile}
	for _, test := range []struct {
		name     string
		info     fsops.Info
		expected types.UnsavedReason
	}{
		{"small", fsops.Info{Kind: fsops.File, Size: 10}, types.Saved},
		{"large", fsops.Info{Kind: fsops.File, Size: 11}, types.LargeFile},
		{"cloud", fsops.Info{Kind: fsops.File, Size: 5, IsPlaceholder: true}, types.Placeholder},
		{".netrc", fsops.Info{Kind: fsops.File, Size: 5}, types.Credentials},
	} {
		read := &entryRead{unreadEntry: newUnreadEntry(test.name, &test.info), directory: dir}
		if actual := s.checkEntry(read); actual != test.expected {
			t.Errorf("%s: %s; expected: %s", test.name, actual, test.expected)
		}
	}
}
