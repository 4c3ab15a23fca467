package text

import (
	"bytes"
	"fmt"
	"iter"
	"unicode/utf8"
)

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Patch applies replacements in decoded text to the file's encoded bytes. data decodes to before, and replacements
// yields, in order, the spans of before and their new texts, which together give after.
// All other bytes are preserved, even those that would not survive decoding and encoding.
func (c Codec) Patch(data, before, after []byte, replacements iter.Seq2[Span, []byte]) ([]byte, error) {
	patched, data := bytes.Clone(data[:c.bomLength]), data[c.bomLength:]
	if c.encodesTo(before, data) {
		encoded, err := c.encode(after)
		return append(patched, encoded...), err
	}
	mapOffset, copied := c.newOffsetMapper(data), 0
	for span, newText := range replacements {
		span, newText = trimCommonRunes(before, span, newText)
		encoded, err := c.encode(newText)
		if err != nil {
			return nil, err
		}
		patched = c.appendSegment(patched, data[copied:mapOffset(span.Start)], data[:copied])
		patched = c.appendSegment(patched, encoded, nil)
		copied = mapOffset(span.End)
	}
	patched = c.appendSegment(patched, data[copied:], data[:copied])
	if text, _ := c.Decode(patched); !bytes.Equal(text, after) {
		return nil, fmt.Errorf("the file has invalid or unusual %s bytes next to the edit, which would change their meaning: "+
			"check the `encoding`, or include them in the edit", c.name)
	}
	return patched, nil
}

// trimCommonRunes narrows a replacement by the characters that its old and new text both start or end with.
func trimCommonRunes(before []byte, span Span, newText []byte) (Span, []byte) {
	for len(newText) > 0 {
		_, firstSize := utf8.DecodeRune(newText)
		_, lastSize := utf8.DecodeLastRune(newText)
		switch oldText := before[span.Start:span.End]; {
		case bytes.HasPrefix(oldText, newText[:firstSize]):
			span.Start += firstSize
			newText = newText[firstSize:]
		case bytes.HasSuffix(oldText, newText[len(newText)-lastSize:]):
			span.End -= lastSize
			newText = newText[:len(newText)-lastSize]
		default:
			return span, newText
		}
	}
	return span, newText
}

// newOffsetMapper returns a function that maps increasing offsets in the decoded text to offsets in data,
// by limiting the decoder's output buffer.
func (c Codec) newOffsetMapper(data []byte) func(offset int) int {
	decoder, buffer := c.encoding.NewDecoder(), make([]byte, 4096)
	var stored, decoded int
	return func(offset int) int {
		for decoded < offset {
			wrote, read, _ := decoder.Transform(buffer[:min(len(buffer), offset-decoded)], data[stored:], true) // ErrShortDst is expected
			decoded += wrote
			stored += read
			if wrote == 0 {
				break
			}
		}
		return stored
	}
}

const escape = 0x1b

// appendSegment appends encoded bytes that followed preceding in their source.
//
// In ISO-2022-JP an escape sequence sets the meaning of the bytes after it, and files differ in which they use.
// So the segment gets the sequence that it needs, but never two in a row, which some decoders refuse.
func (c Codec) appendSegment(out, segment, preceding []byte) []byte {
	if c.name != "iso-2022-jp" {
		return append(out, segment...)
	}
	if last := findLastShift(out); bytes.HasSuffix(out, last) {
		out = out[:len(out)-len(last)]
	}
	shift := findLastShift(preceding)
	if len(segment) > 0 && segment[0] == escape {
		shift = cutShift(segment)
		segment = segment[len(shift):]
	}
	if !bytes.Equal(shift, findLastShift(out)) {
		out = append(out, shift...)
	}
	return append(out, segment...)
}

// findLastShift returns the escape sequence that is in effect at the end of data.
func findLastShift(data []byte) []byte {
	if last := bytes.LastIndexByte(data, escape); last >= 0 {
		return cutShift(data[last:])
	}
	return []byte("\x1b(B") // ASCII
}

// cutShift returns the escape sequence that data starts with.
func cutShift(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("\x1b$(")) {
		return data[:min(4, len(data))]
	}
	return data[:min(3, len(data))]
}
