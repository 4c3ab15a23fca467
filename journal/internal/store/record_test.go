package store

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"undofs/fsops"
	"undofs/journal/internal/store/internal/chunk"
)

// FuzzRecord gives any bytes a valid checksum, so that they reach the decoders.
func FuzzRecord(f *testing.F) {
	state := fsops.State{Kind: fsops.File, Content: fsops.ContentOf([]byte("text\n")), Meta: fsops.Meta{Xattrs: []fsops.Xattr{{Name: "user.a"}}}}
	steps := []Step{{Path: "/a/\xff", Before: state, Reverts: []Ref{{ID: 1}}}, {Path: "/b", From: "/a"}}
	for _, record := range []any{
		Entry{ID: 2, Steps: steps}, Pending{Entries: []uint64{2}, Batches: [][]Step{steps}, Retained: map[int]Step{1: steps[1]}},
		head{LastID: 2}, Checkpoint{Name: "start"}, LegacySnapshot{Tree: state.Content},
	} {
		payload, err := Encode(record)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(payload)
	}
	f.Add([]byte{1, 3, 0x84, 7, 1})
	f.Fuzz(func(t *testing.T, payload []byte) {
		key := numberKey(2)
		value := appendChecksum(key, bytes.Clone(payload))
		_, isValid := verifyChecksum(key, value)
		if _, isValidElsewhere := verifyChecksum(numberKey(3), value); !isValid || isValidElsewhere {
			t.Fatal("the checksum does not tie the value to its key")
		}
		if entry := reencode[Entry](t, payload); entry != nil && !listTerms(entry)[InSession(entry.Session)] {
			t.Fatal("the entry is not indexed by its session")
		}
		reencode[Pending](t, payload)
		reencode[head](t, payload)
		reencode[Checkpoint](t, payload)
		reencode[LegacySnapshot](t, payload)
		if m := chunk.DecodeManifest(payload, 100); !slices.Equal(m, chunk.DecodeManifest(chunk.EncodeManifest(m), math.MaxUint64)) {
			t.Fatalf("the manifest %v changes when it is stored again", m)
		}
	})
}

// reencode checks that whatever decodes can be stored and read again.
func reencode[T any](t *testing.T, payload []byte) *T {
	var record, again T
	if Decode(payload, &record) != nil {
		return nil
	}
	first, err := Encode(record)
	if err != nil {
		t.Fatal(err)
	}
	if err := Decode(first, &again); err != nil {
		t.Fatal(err)
	}
	if second, err := Encode(again); err != nil || !bytes.Equal(first, second) {
		t.Fatalf("%x is stored again as %x (%v)", first, second, err)
	}
	return &record
}
