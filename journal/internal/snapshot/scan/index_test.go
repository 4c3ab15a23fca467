package scan

import (
	"os"
	"slices"
	"strings"
	"testing"

	"undofs/fsops"
)

func packNames(names string) packedNames {
	var entries []fsops.Entry
	for name := range strings.FieldsSeq(names) {
		entries = append(entries, fsops.Entry{Name: name, Kind: fsops.File})
	}
	return encodeNames(entries)
}

func TestPackedNamesRoundTrip(t *testing.T) {
	for _, expected := range [][]fsops.Entry{
		{},
		{{Name: "a", Kind: fsops.File}, {Name: "b\xff\n", Kind: fsops.Directory}},
		{{Name: "removed", Kind: fsops.Absent}, {Name: "z", Kind: fsops.Symlink}},
	} {
		if actual := encodeNames(expected).appendTo(nil); !slices.Equal(actual, expected) {
			t.Errorf("decoded %v, expected %v", actual, expected)
		}
	}
}

func TestInvalidateClearsOrInsertsFingerprints(t *testing.T) {
	r := record{Names: packNames("a c d"), Fingerprints: strings.Repeat("x", 3*fingerprintSize), NamesCacheable: true}
	r.invalidate([]string{"b", "d"})
	if r.Names != packNames("a b c d") || r.NamesCacheable {
		t.Errorf("names = %q, cacheable = %t; expected a b c d, false", r.Names, r.NamesCacheable)
	}
	for i, expected := range []bool{true, false, true, false} {
		name := string(rune('a' + i))
		if actual := r.getFingerprint(i) != 0; actual != expected {
			t.Errorf("%s has a fingerprint = %t, expected %t", name, actual, expected)
		}
	}
}

func TestIndexFileIsValidOnlyAsWritten(t *testing.T) {
	dir, expected := t.TempDir(), record{Names: packNames("a \xff"), Bytes: 7}
	for _, exclude := range []string{strings.Repeat("a longer file", 100), ""} {
		index := &Index{Root: "/work", Exclude: exclude, Directories: map[string]*record{"/work": &expected}}
		if err := index.Save(fsops.Disk{}, dir); err != nil {
			t.Fatal(err)
		}
		if actual := *LoadIndex(dir, "/work").find("/work"); actual != expected {
			t.Errorf("loaded %+v, expected %+v", actual, expected)
		}
	}
	if err := os.Truncate(getIndexPath(dir, "/work"), 30); err != nil {
		t.Fatal(err)
	}
	if actual := LoadIndex(dir, "/work"); actual != nil {
		t.Errorf("a truncated index loaded as %+v, expected nil", actual)
	}
}
