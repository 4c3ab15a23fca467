package text

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

// An Ambiguity is evidence that a file with no label and no byte order mark is not UTF-8.
// It never selects an encoding; it only causes a notice or an error, of which its value is a part.
type Ambiguity string

// The kinds of Ambiguity. A file that is only NotUTF8 is assumed to be ASCII-compatible.
const (
	Unambiguous  Ambiguity = ""
	NotUTF8      Ambiguity = "is not valid UTF-8. If it is text, pass its `encoding` (such as windows-1252 or shift_jis)"
	MaybeISO2022 Ambiguity = "has the escape sequences of ISO-2022. If it is text, pass its `encoding` (such as iso-2022-jp)"
	MaybeWide    Ambiguity = "has NUL bytes, as UTF-16 or UTF-32 without a byte order mark does. " +
		"If it is text, pass its `encoding` (utf-16le, utf-16be, utf-32le or utf-32be)"
)

func (a Ambiguity) formatNotice() string { return "The file " + string(a) + "." }

// WriteError is the error for mixing UTF-8 into such a file.
func (a Ambiguity) WriteError() error {
	return fmt.Errorf("UTF-8 text could corrupt the file, which %s, or utf-8 to write UTF-8 anyway", a)
}

// FindAmbiguity examines a file, or some whole lines of it.
func (c Codec) FindAmbiguity(data []byte) Ambiguity {
	switch {
	case !c.isDefault:
		return Unambiguous
	case maybeWide(data):
		return MaybeWide
	case !utf8.Valid(data):
		return NotUTF8
	case maybeISO2022(data):
		return MaybeISO2022
	default:
		return Unambiguous
	}
}

// MayMisdecode reports whether some of text, which [Codec.NewReader] returned, may stand for other characters.
func (c Codec) MayMisdecode(text []byte) bool {
	if c.IsUTF8() {
		return c.FindAmbiguity(text) != Unambiguous
	}
	return c.bomLength == 0 && bytes.Contains(text, []byte(replacementCharacter))
}

// SampleSize is how much of a file's start shows whether it may be UTF-16 or UTF-32.
const SampleSize = 8 << 10

// IsBinary reports whether the start of data has NULs, other than a stray few among lines of UTF-8.
// Undecoded UTF-16 and UTF-32 count as binary: they have a NUL beside every line feed.
func IsBinary(data []byte) bool {
	sample := trimPartialRune(data[:min(len(data), SampleSize)])
	nuls := bytes.Count(sample, []byte{0})
	return nuls > 0 && (nuls >= bytes.Count(sample, []byte("\n")) || !utf8.Valid(sample))
}

// trimPartialRune drops a UTF-8 sequence that the end of a sample has truncated. A shorter
// sample is the whole file, where such an ending is a sign of another encoding.
func trimPartialRune(head []byte) []byte {
	for i := len(head) - utf8.UTFMax + 1; len(head) >= SampleSize && i < len(head); i++ {
		if !utf8.FullRune(head[i:]) {
			return head[:i]
		}
	}
	return head
}

// maybeWide distinguishes possible UTF-16 or UTF-32 from other binary data.
func maybeWide(data []byte) bool {
	sample := data[:min(len(data), SampleSize)]
	if !IsBinary(sample) || bytes.Contains(sample, make([]byte, 7)) { // seven NULs in a row hold U+0000 in all four
		return false
	}
	// Wide text that is also valid UTF-8 has a control character in at least every tenth byte.
	if utf8.Valid(sample) && 10*countControls(sample) < len(sample) {
		return false
	}
	return slices.ContainsFunc(wideCodecs, func(c Codec) bool {
		const quickSize = 128 // most binary data fails this early, and a search examines every binary file
		return c.decodesAsText(sample[:min(len(sample), quickSize)]) && c.decodesAsText(sample)
	})
}

func (c Codec) decodesAsText(sample []byte) bool {
	text, _ := c.encoding.NewDecoder().Bytes(sample)   // a decoder replaces invalid bytes and never fails
	text = bytes.TrimRight(text, replacementCharacter) // the last character may be truncated
	return len(text) > 0 && countControls(text) == 0
}

// countControls counts U+FFFD and the control characters that text files do not have.
func countControls(text []byte) (count int) {
	const endOfFile = 0x1a // as DOS marks it
	for _, r := range string(text) {
		if r == utf8.RuneError || r < ' ' && (r < '\t' || r > '\r') && r != escape && r != endOfFile {
			count++
		}
	}
	return count
}

// maybeISO2022 looks for a sequence that selects an Asian character set. Terminals use others.
func maybeISO2022(data []byte) bool {
	sequences := []string{"\x1b$@", "\x1b$A", "\x1b$B", "\x1b$(", "\x1b$)", "\x1b(I"}
	isInData := func(sequence string) bool { return bytes.Contains(data, []byte(sequence)) }
	return bytes.IndexByte(data, escape) >= 0 && slices.ContainsFunc(sequences, isInData) && IsASCII(data)
}

// IsASCII reports whether text reads the same in UTF-8 and in the common legacy encodings.
func IsASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}
