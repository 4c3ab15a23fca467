package tools

import (
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// A reply has two limits. The capacity is the size of message that a client accepts (Config.MaxReply).
// The budget is the amount that a model should receive when it did not choose the size.
const (
	// replyBudget covers the text, the notices and the changes, as JSON. The
	// remainder of 32 KB is for the continuation and the enclosing JSON.
	replyBudget  = 30_000
	noticeBudget = 4_000
)

// replyCapacity returns the maximum size of a result, leaving space for the enclosing message.
func (s *server) replyCapacity() int { return s.MaxReply - min(4096, s.MaxReply/4) }

// guaranteedTextCapacity returns the limit on the text of a change's reply, which must fit beside any notices.
func (s *server) guaranteedTextCapacity() int { return s.replyCapacity() / 16 }

// remainingBudget returns the number of bytes that can be added to a budgeted reply. It may be negative.
func (s *server) remainingBudget(r *reply) int {
	used := encodedLength(r.text) + min(noticeBudget, len(strings.Join(r.notices, "\n"))) + measureJSON(r.changes) + measureJSON(r.skipped)
	return min(replyBudget, s.replyCapacity()/4) - used
}

// tooLargeError means that a reply would exceed the capacity. [call.addHint] completes its message.
type tooLargeError struct{ subject string }

func (e *tooLargeError) Error() string { return e.subject }

// enforceLimits truncates the reply of a writing tool to the capacity, since its change has
// happened. It refuses an oversized reply of a read, since a part could be mistaken for the whole.
func (c *call) enforceLimits(r *reply) error {
	if c.tool.budgeted && !r.unbudgeted {
		c.truncateToBudget(r)
	}
	r.addNotice(r.continuation)
	if !c.tool.readOnly {
		r.text = truncateText(r.text, c.guaranteedTextCapacity())
		return nil
	}
	textCapacity := (c.replyCapacity()-measureJSON(r.changes))/2 - encodedLength(strings.Join(r.notices, "\n"))
	if !fitsEncoded(r.text, textCapacity) {
		return &tooLargeError{"This"}
	}
	return nil
}

// truncateToBudget shortens a reply whose tool has not kept within [server.remainingBudget] itself.
func (c *call) truncateToBudget(r *reply) {
	if notices := strings.Join(r.notices, "\n"); len(notices) > noticeBudget {
		r.notices = []string{truncateText(notices, noticeBudget)}
		r.continuation = cmp.Or(r.continuation, c.tool.narrowHint)
	}
	if remaining := c.remainingBudget(r); remaining < 0 {
		r.text = truncateText(r.text, encodedLength(r.text)+remaining)
		r.continuation = cmp.Or(r.continuation, c.tool.narrowHint)
	}
}

// measureJSON returns the size of value as the SDK encodes it, which is with version 1 of encoding/json.
func measureJSON(value any) int {
	encoded, _ := json.Marshal(value) // the SDK reports any error
	return len(encoded)
}

// encodedLength returns the maximum size of text inside a JSON string.
func encodedLength(text string) (length int) {
	for _, r := range text {
		length += encodedWidth(r)
	}
	return length
}

// fitsEncoded reports whether the [encodedLength] of text is at most limit. It measures
// only until the rest must fit even at six bytes each, which spares most of a large read.
func fitsEncoded(text string, limit int) bool {
	for i, r := range text {
		if 6*(len(text)-i) <= limit {
			return true
		}
		limit -= encodedWidth(r)
	}
	return limit >= 0
}

// asciiWidths holds the size of each ASCII character inside a JSON string. A large read looks up many of its bytes.
var asciiWidths = func() (widths [utf8.RuneSelf]int) {
	for r := range widths {
		quoted, _ := jsontext.AppendQuote(nil, string(rune(r)))
		widths[r] = len(quoted) - len(`""`)
	}
	return widths
}()

func encodedWidth(r rune) int {
	if r < utf8.RuneSelf {
		return asciiWidths[r]
	} else if r == '\u2028' || r == '\u2029' || r == utf8.RuneError {
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}

// truncateText shortens text to an [encodedLength] of about limit, at the end of a line if possible, and appends a note.
func truncateText(text string, limit int) string {
	for end, r := range text {
		if limit -= encodedWidth(r); limit >= 0 {
			continue
		}
		if lineEnd := strings.LastIndexByte(text[:end], '\n'); lineEnd > end/2 {
			end = lineEnd
		}
		return fmt.Sprintf("%s\n[Cut here: %s more would not fit in the reply.]", text[:end], humanize.IBytes(uint64(len(text)-end)))
	}
	return text
}

// truncateKeepingLastLine is [truncateText] for an error, whose last line is the hint.
func truncateKeepingLastLine(text string, limit int) string {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	if fitsEncoded(text, limit) || encodedLength(last) > limit/2 {
		return truncateText(text, limit)
	}
	return truncateText(strings.TrimSuffix(text, last), limit-len(last)) + "\n" + last
}
