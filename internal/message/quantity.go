package message

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// FormatCount formats a number with its noun: "1 file", "1,200 files".
func FormatCount(n int, noun string) string { return english.Plural(n, noun, "") }

// FormatBytes formats a size: "1.5 MiB".
func FormatBytes(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// FormatList formats the first maxCount of items, and then adds a line that counts the rest. A maxCount of 0 is no limit.
func FormatList[T any](items []T, maxCount int, format func(T) string) (lines []string) {
	for i, item := range items {
		if i == maxCount && maxCount > 0 {
			return append(lines, fmt.Sprintf("and %d more", len(items)-maxCount))
		}
		lines = append(lines, format(item))
	}
	return lines
}

// LimitLines is [FormatList] for lines that are formatted already.
func LimitLines(lines []string, maxCount int) []string {
	return FormatList(lines, maxCount, func(line string) string { return line })
}

// shortSessionLength is the displayed length of a long id. Any prefix of an id selects its session.
const shortSessionLength = 8

// FormatSession formats a session's id, shortened if it is long.
func FormatSession(id string) string {
	if len(id) > 2*shortSessionLength {
		return fmt.Sprintf("%.*s", shortSessionLength, QuoteName(id))
	}
	return QuoteName(id)
}
