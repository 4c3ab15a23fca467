package wal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
)

const generation = 7

func newPath(t *testing.T) string { return filepath.Join(fsops.Canonical(t.TempDir()), "log") }

// noSync skips syncs. The tests construct the results of power cuts themselves.
var noSync = fsops.Disk{Intercept: func(op, _ string, call func() error) error {
	if op == "sync" {
		return nil
	}
	return call()
}}

func openLog(t *testing.T, path string, generation uint64) (*Log, []string, error) {
	l := New(path, noSync, generation)
	treetest.Must(t, l.Open(os.O_RDWR|os.O_CREATE))
	t.Cleanup(l.Close)
	frames, err := readFrames(l)
	return l, frames, err
}

func readFrames(l *Log) (frames []string, err error) {
	payloads, err := l.Read()
	for _, payload := range payloads {
		frames = append(frames, string(payload))
	}
	return frames, err
}

func commitFrames(t *testing.T, l *Log, frames ...string) {
	for _, frame := range frames {
		treetest.Must(t, errors.Join(l.Append([]byte(frame)), l.Sync()))
	}
}

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	treetest.Must(t, err)
	return data
}

// readFramesFromBytes returns what a new process finds in a log with these bytes.
func readFramesFromBytes(t *testing.T, path string, data []byte) ([]string, error) {
	treetest.Must(t, os.WriteFile(path, data, 0o600))
	l, frames, err := openLog(t, path, generation)
	l.Close()
	return frames, err
}

func TestTornFrameIsDroppedAndOverwritten(t *testing.T) {
	path := newPath(t)
	l, _, _ := openLog(t, path, generation)
	commitFrames(t, l, "first", "second")
	before, start := readFile(t, path), l.Len()
	treetest.Must(t, l.Append([]byte("never synced")))
	after := readFile(t, path)
	for at := start; at < l.Len(); at++ {
		for _, torn := range [][]byte{slices.Concat(after[:at], before[at:]), slices.Concat(before[:at], after[at:])} {
			frames, err := readFramesFromBytes(t, path, torn)
			expected := []string{"first", "second"}
			if bytes.Equal(torn[:l.Len()], after[:l.Len()]) {
				expected = append(expected, "never synced")
			}
			if err != nil || !slices.Equal(frames, expected) {
				t.Fatalf("torn at %d: %q, %v", at, frames, err)
			}
			next, _, _ := openLog(t, path, generation)
			commitFrames(t, next, "next")
			next.Close()
			if frames, err := readFramesFromBytes(t, path, readFile(t, path)); err != nil || !slices.Equal(frames, append(expected, "next")) {
				t.Fatalf("torn at %d, and written to: %q, %v", at, frames, err)
			}
		}
	}
}

func TestCorruptionOfAnyDurableByteIsReported(t *testing.T) {
	path := newPath(t)
	l, _, _ := openLog(t, path, generation)
	commitFrames(t, l, "first", "second", "the last")
	valid := readFile(t, path)
	for at := range l.Len() {
		flipped := bytes.Clone(valid)
		flipped[at] ^= 1 << (at % 8)
		if _, err := readFramesFromBytes(t, path, flipped); !errors.As(err, new(CorruptionError)) {
			t.Errorf("a flip in byte %d gives %v", at, err)
		}
		// Only the second header records the file's length.
		if _, err := readFramesFromBytes(t, path, valid[:at]); at >= 2*headerSize+len("first") && !errors.As(err, new(CorruptionError)) {
			t.Errorf("a cut at byte %d gives %v", at, err)
		}
	}
}

func TestLeftoverFrameDoesNotFollowAnother(t *testing.T) {
	path := newPath(t)
	l, _, _ := openLog(t, path, generation)
	treetest.Must(t, errors.Join(l.Append([]byte("lost")), l.Append([]byte("built on it"))))
	old := readFile(t, path)
	l.Close()
	l, _, _ = openLog(t, newPath(t), generation)
	treetest.Must(t, l.Append([]byte("same"))) // in length
	frames, err := readFramesFromBytes(t, path, slices.Concat(readFile(t, l.path)[:l.Len()], old[l.Len():]))
	if err != nil || !slices.Equal(frames, []string{"same"}) {
		t.Fatalf("got %q, %v", frames, err)
	}
}

func TestGenerations(t *testing.T) {
	path := newPath(t)
	l, _, _ := openLog(t, path, generation)
	commitFrames(t, l, "frame")
	for _, test := range []struct {
		generation           uint64
		frames               []string
		isStarted, isCorrupt bool
	}{
		{generation: generation, frames: []string{"frame"}, isStarted: true},
		{generation: generation + 1},
		{generation: generation - 1, isCorrupt: true},
	} {
		reader, frames, err := openLog(t, path, test.generation)
		if isCorrupt := errors.As(err, new(CorruptionError)); isCorrupt != test.isCorrupt || !isCorrupt && err != nil {
			t.Errorf("generation %d: error = %v, expected a CorruptionError: %t", test.generation, err, test.isCorrupt)
		} else if err == nil && (!slices.Equal(frames, test.frames) || reader.Started() != test.isStarted) {
			t.Errorf("generation %d: frames = %q, started = %t; expected %q, %t",
				test.generation, frames, reader.Started(), test.frames, test.isStarted)
		}
	}
	other, _, _ := openLog(t, path, generation)
	l.Restart(generation + 1)
	if _, err := other.Read(); !errors.Is(err, ErrReplaced) {
		t.Errorf("Read after a restart: got %v, expected ErrReplaced", err)
	}
	if _, _, err := openLog(t, path, generation); !errors.As(err, new(CorruptionError)) {
		t.Errorf("the previous generation after a restart: got %v, expected a CorruptionError", err)
	}
}

// Linux marks a page clean after a failed write-back, so only another write makes it durable.
func TestFrameWhoseSyncFailedIsWrittenAgain(t *testing.T) {
	path := newPath(t)
	l, _, _ := openLog(t, path, generation)
	commitFrames(t, l, "first")
	onDisk := readFile(t, path)
	l.disk.Intercept = func(op, _ string, call func() error) error {
		if op == "sync" {
			return syscall.EIO
		}
		return call()
	}
	if err := errors.Join(l.Append([]byte("in doubt")), l.Sync()); !errors.Is(err, syscall.EIO) {
		t.Fatalf("got %v", err)
	}
	next, _, _ := openLog(t, path, generation)
	treetest.Must(t, os.WriteFile(path, onDisk, 0o600))
	commitFrames(t, next, "acknowledged")
	if frames, err := readFramesFromBytes(t, path, readFile(t, path)); err != nil || !slices.Equal(frames, []string{"first", "in doubt", "acknowledged"}) {
		t.Fatalf("got %q, %v", frames, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(append(header{Generation: generation, Length: 1, Sum: checksum(0, []byte("a"))}.appendTo(nil, 0), 'a'))
	f.Add(header{Generation: generation, Length: 1<<32 - 1, Synced: 9}.appendTo(nil, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		frames, err := readFramesFromBytes(t, newPath(t), data)
		if err != nil && !errors.As(err, new(CorruptionError)) || slices.Contains(frames, "") {
			t.Fatalf("got %q, %v", frames, err)
		}
	})
}
