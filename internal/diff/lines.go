package diff

import (
	"bytes"
	"iter"

	"undofs/internal/text"
)

// tokens is text split into lines or words: token i is data[bounds[i]:bounds[i+1]].
type tokens struct {
	data   []byte
	bounds []int
}

func (t tokens) len() int        { return len(t.bounds) - 1 }
func (t tokens) at(i int) []byte { return t.slice(i, i+1) }

func (t tokens) slice(from, to int) []byte {
	return t.data[t.bounds[from]:t.bounds[to]:t.bounds[to]]
}

// splitLines ends lines at LF, CRLF and CR.
func splitLines(data []byte) tokens { return tokens{data, splitAtLF(text.ReplaceLoneCRs(data)).bounds} }

// splitAtLF ends lines at LF only, as git does.
func splitAtLF(data []byte) tokens {
	bounds, offset := make([]int, 1, bytes.Count(data, []byte("\n"))+2), 0
	for line := range bytes.Lines(data) {
		offset += len(line)
		bounds = append(bounds, offset)
	}
	return tokens{data, bounds}
}

// SplitLines yields the lines of data with their endings, as [Lines] counts them.
func SplitLines(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		lines := splitLines(data)
		for i := range lines.len() {
			if !yield(lines.at(i)) {
				return
			}
		}
	}
}

// CountLines returns how many lines [SplitLines] yields.
func CountLines(data []byte) int { return splitLines(data).len() }

// endsMidLine reports whether the last line of data has no ending.
func endsMidLine(data []byte) bool {
	_, ending := text.CutEnding(data)
	return len(data) > 0 && len(ending) == 0
}
