package message

import (
	"fmt"
	"strconv"
	"strings"

	"undofs/journal/types"
)

// ParseLines parses comma-separated line ranges, such as "20-24" or "3,20-24".
func ParseLines(text string) (ranges []types.LineRange, err error) {
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || first < 1 || last < first {
			return nil, fmt.Errorf("invalid line range %.60q: expected a form such as 20, 20-24 or 3,20-24, with 1 <= first <= last", text)
		}
		ranges = append(ranges, types.LineRange{First: first, Last: last})
	}
	return ranges, nil
}
