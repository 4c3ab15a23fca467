package text

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// replacementCharacter is what a decoder writes for bytes that it cannot decode.
const replacementCharacter = "\uFFFD"

// A Codec is the encoding of one file.
type Codec struct {
	name      string
	encoding  encoding.Encoding
	bom       string // as stored, if the encoding has one
	bomLength int    // the length of the file's byte order mark, if decoding drops it
	writeBOM  bool   // the label requires a byte order mark on new content
	isDefault bool   // UTF-8 was assumed because no label was given
}

// Detect returns the codec of a file that starts with head.
func Detect(head []byte, label string) (Codec, error) {
	labelled, err := lookupCodec(label)
	if marked := detectBOM(head); err == nil && marked.startsWithBOM(head) && (!marked.IsUTF8() || !labelled.IsUTF8()) {
		return marked, nil
	}
	return labelled, err
}

// detectBOM returns the codec of an unlabelled file that starts with head.
func detectBOM(head []byte) Codec {
	for _, c := range wideCodecs {
		if c.startsWithBOM(head) {
			c.bomLength = len(c.bom)
			return c
		}
	}
	return defaultCodec
}

func (c Codec) startsWithBOM(data []byte) bool {
	return c.bom != "" && bytes.HasPrefix(data, []byte(c.bom))
}

// IsUTF8 reports whether the file's bytes are taken as UTF-8, valid or not.
func (c Codec) IsUTF8() bool { return c.encoding == unicode.UTF8 }

// IsWide reports whether the encoding is UTF-16 or UTF-32.
func (c Codec) IsWide() bool { return c.bom != "" && !c.IsUTF8() }

// NewReader returns a file from the byte offset start on, as UTF-8. A UTF-8 file keeps its invalid bytes.
func (c Codec) NewReader(file io.ReaderAt, start, size int64) io.Reader {
	start = max(start, int64(c.bomLength))
	section := io.NewSectionReader(file, start, size-start)
	if c.IsUTF8() {
		return section
	}
	return c.encoding.NewDecoder().Reader(section)
}

// Decode returns a whole file as UTF-8. Valid UTF-8 passes through without a copy and keeps its byte order mark;
// UTF-16 and UTF-32 lose theirs. Bytes that cannot be decoded become U+FFFD, and the notice says so.
func (c Codec) Decode(data []byte) (text []byte, notice string) {
	data = data[c.bomLength:]
	text = data
	if !c.IsUTF8() || !utf8.Valid(data) {
		text, _ = c.encoding.NewDecoder().Bytes(data)                                       // a decoder replaces invalid bytes and never fails
		if bytes.Contains(text, []byte(replacementCharacter)) && !c.encodesTo(text, data) { // data itself may have U+FFFD
			notice = c.describeInvalidBytes()
		}
	}
	if ambiguity := c.FindAmbiguity(data); ambiguity != Unambiguous && ambiguity != NotUTF8 {
		notice = ambiguity.formatNotice()
	}
	return text, notice
}

// Decode is [Codec.Decode] for the codec that [Detect] returns.
func Decode(data []byte, label string) (text []byte, notice string, err error) {
	c, err := Detect(data, label)
	if err == nil {
		text, notice = c.Decode(data)
	}
	return text, notice, err
}

func (c Codec) describeInvalidBytes() string {
	return "The file is not valid " + c.name + ": bytes that could not be read are shown as U+FFFD. " +
		"If it is text, pass its `encoding` (such as windows-1252, shift_jis or utf-16le)."
}

func (c Codec) encodesTo(text, data []byte) bool {
	encoded, err := c.encode(text)
	return err == nil && bytes.Equal(encoded, data)
}

func (c Codec) encode(text []byte) ([]byte, error) {
	if c.IsUTF8() {
		return text, nil
	}
	data, offset, err := transform.Bytes(c.encoding.NewEncoder(), text)
	if err != nil {
		r, _ := utf8.DecodeRune(text[offset:])
		return nil, fmt.Errorf("%s has no character %q (%U): change the text or the `encoding`", c.name, r, r)
	}
	return data, nil
}

// encodeFile is encode for a whole file, which may need a byte order mark.
func (c Codec) encodeFile(text []byte) ([]byte, error) {
	if (c.writeBOM || c.bomLength > 0) && !utf8Codec.startsWithBOM(text) {
		text = append([]byte(BOM), text...)
	}
	return c.encode(text)
}
