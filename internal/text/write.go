package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// EncodeAppend returns the bytes that add text to a file. head is all of the file, or at least
// SampleSize bytes of it, and may then end in the middle of a character.
func EncodeAppend(head, text []byte, label string) ([]byte, error) {
	c, err := Detect(head, label)
	if err != nil {
		return nil, err
	}
	if len(head) == 0 {
		return c.encodeFile(text)
	}
	if c.bomLength > 0 {
		text = bytes.TrimPrefix(text, []byte(BOM))
	}
	if ambiguity := c.FindAmbiguity(trimPartialRune(head)); ambiguity.conflictsWith(text) {
		return nil, ambiguity.WriteError()
	}
	return c.encode(text)
}

// conflictsWith reports whether text, as UTF-8, may have other bytes than in the file's real encoding.
func (a Ambiguity) conflictsWith(text []byte) bool {
	return a == MaybeWide || a != Unambiguous && !IsASCII(text)
}

// An Overwrite replaces all of a file's text.
type Overwrite struct {
	// Old is the file's bytes, or at least SampleSize of them. It is empty for a new file.
	Old []byte
	// ReadAs is the label with which the writer read the file, if any.
	ReadAs string
	Text   []byte
	Label  string
}

var errLossyOverwrite = errors.New("the file is not valid UTF-8, and the text has U+FFFD, which a read shows for bytes that it cannot decode; " +
	"writing it would lose them. Read and write the file with its `encoding` (such as windows-1252 or shift_jis), " +
	"or pass utf-8 as the `encoding` to write U+FFFD anyway")

// Encode returns the file's new bytes, with notices of what else about it changes.
// UTF-16 and UTF-32 stay what they are unless the label says otherwise, since a read does not show them.
func (o Overwrite) Encode() (data []byte, notices []string, err error) {
	target, err := lookupCodec(o.Label)
	if err != nil {
		return nil, nil, err
	}
	old := detectBOM(o.Old)
	if readAs, _ := lookupCodec(o.ReadAs); readAs.IsWide() && old.FindAmbiguity(o.Old) != Unambiguous {
		old = readAs
		old.writeBOM = false
	}
	if old.IsWide() && target.isCompatibleWith(old) {
		target = old
	}
	ambiguity := old.FindAmbiguity(trimPartialRune(o.Old))
	oldText, notice := o.Old, ""
	if old.IsWide() {
		oldText, notice = old.Decode(o.Old)
	} else if ambiguity != Unambiguous { // only the label determines where the old lines end
		oldText, _ = target.Decode(o.Old)
	}
	if o.Label == "" && (ambiguity != Unambiguous || notice != "") && bytes.Contains(o.Text, []byte(replacementCharacter)) {
		return nil, nil, errLossyOverwrite
	}
	data, err = target.encodeFile(o.Text)
	if err != nil || len(o.Old) == 0 {
		return data, nil, err
	}
	if o.Label == "" && ambiguity.conflictsWith(o.Text) {
		notices = append(notices, "The file was not UTF-8 text, and is now written as UTF-8. "+
			"To keep its encoding, write it again with `encoding`.")
	}
	notices = appendChangeNotice(notices, "byte order mark (BOM) was", describeBOM(o.Old), describeBOM(data))
	if ambiguity != MaybeWide || target.IsWide() {
		notices = appendChangeNotice(notices, "line endings were", describeEndings(oldText), describeEndings(o.Text))
	}
	return data, notices, nil
}

// isCompatibleWith reports whether the label of c is consistent with the wide encoding of a file.
func (c Codec) isCompatibleWith(file Codec) bool {
	anyByteOrder := c.writeBOM && len(c.bom) == file.bomLength
	return c.isDefault || anyByteOrder || c.name == file.name && !c.writeBOM
}

func describeBOM(data []byte) string {
	if c := detectBOM(data); c.startsWithBOM(data) {
		return "that of " + strings.ToUpper(c.name)
	}
	return "absent"
}

func describeEndings(text []byte) string {
	endings := slices.Sorted(slices.Values(ListEndings(text)))
	return strings.NewReplacer("\r", "CR", "\n", "LF").Replace(strings.Join(endings, " and "))
}

func appendChangeNotice(notices []string, subject, before, after string) []string {
	if before == after || before == "" || after == "" {
		return notices
	}
	return append(notices, fmt.Sprintf("The file's %s %s before this write, and %s after it.", subject, before, after))
}
