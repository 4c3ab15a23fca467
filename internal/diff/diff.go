// Package diff compares and merges file contents by lines, and prints the
// differences as unified diffs and git patches.
//
// Contents are bytes in any encoding. Results are deterministic, and the running
// time is close to linear in the input: where the shortest diff would cost more,
// a longer one that is equally correct is returned.
package diff

import "bytes"

// IsBinary reports whether git would treat data as binary: it has a NUL among
// its first 8000 bytes.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

// Diff is the difference between two contents. It refers to them, so they must
// not be modified while it is in use.
type Diff struct {
	oldLines, newLines tokens
	edits              []Edit
}

// Edit replaces the old lines [OldStart, OldEnd) with the new lines
// [NewStart, NewEnd). Lines count from 0.
type Edit struct {
	OldStart int `json:"oldStart"`
	OldEnd   int `json:"oldEnd"`
	NewStart int `json:"newStart"`
	NewEnd   int `json:"newEnd"`
}

func (e Edit) removed() int { return e.OldEnd - e.OldStart }
func (e Edit) added() int   { return e.NewEnd - e.NewStart }

func (e Edit) shifted(lines int) Edit {
	return Edit{e.OldStart + lines, e.OldEnd + lines, e.NewStart + lines, e.NewEnd + lines}
}

// Lines compares before with after. A line ends in LF, CRLF or CR, and every
// byte of it counts, its ending too.
func Lines(before, after []byte) Diff { return compare(splitLines(before), splitLines(after)) }

func compare(oldLines, newLines tokens) Diff {
	d := Diff{oldLines, newLines, computeEdits(oldLines, newLines)}
	d.normalize()
	return d
}

// Stat counts the lines added and removed.
func (d Diff) Stat() (added, removed int) {
	for _, edit := range d.edits {
		added += edit.added()
		removed += edit.removed()
	}
	return added, removed
}

// CountChanges is [Diff.Stat] without the cost of splitting the unchanged ends of a large file.
func CountChanges(before, after []byte) (added, removed int) {
	head, tail := measureSharedEnds(before, after)
	return Lines(before[head:len(before)-tail], after[head:len(after)-tail]).Stat()
}

// measureSharedEnds returns the sizes of some whole lines that both contents start and end with.
// It leaves a margin of shared lines between those and the first and last difference.
func measureSharedEnds(before, after []byte) (head, tail int) {
	const blockSize, marginLines = 4096, 64
	limit := min(len(before), len(after)) - blockSize
	for head <= limit && bytes.HasPrefix(before[head:], after[head:][:blockSize]) {
		head += blockSize
	}
	for head+tail <= limit && bytes.HasSuffix(before[:len(before)-tail], after[len(after)-tail-blockSize:][:blockSize]) {
		tail += blockSize
	}
	for range marginLines {
		_, rest, _ := bytes.Cut(before[len(before)-tail:], []byte("\n"))
		head, tail = bytes.LastIndexByte(before[:max(0, head-1)], '\n')+1, len(rest)
	}
	return head, tail
}

// Edits returns a copy of the edits, in order. At least one unchanged line lies between any two.
func (d Diff) Edits() []Edit { return append([]Edit{}, d.edits...) }
