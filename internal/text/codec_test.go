package text

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		data, label, expected string
		notice                bool
	}{
		{"", "", "", false},
		{BOM + "é\r\n", "", BOM + "é\r\n", false},
		{BOM + "é", "latin1", BOM + "é", false},
		{"\xff\xfeh\x00i\x00", "", "hi", false},
		{"\xfe\xff\x00h\x00i", "utf-16", "hi", false},
		{"\xff\xfe\x00\x00h\x00\x00\x00", "", "h", false},
		{"\xff\xfe\xfd\xff", "", "\uFFFD", false},
		{"\xff\xfeh\x00i", "", "h\uFFFD", true},
		{"h\x00i\x00", "utf-16le", "hi", false},
		{"h\x00i\x00", "", "h\x00i\x00", true},
		{"h\x00\x00\x00", "UTF_32_LE", "h", false},
		{"\x1b$BF|\x1b(B", "", "\x1b$BF|\x1b(B", true},
		{"\x1b$BF|\x1b(B", "iso2022_jp", "日", false},
		{"\x1b(B\x1b[mplain", "", "\x1b(B\x1b[mplain", false},
		{"\x93\xfa", "cp932", "日", false},
		{"\xe9", "latin-1", "é", false},
		{"\x8e", "MacRoman", "é", false},
		{"\x82", "cp437", "é", false},
		{"\x82", "IBM-850", "é", false},
		{"\xb6\xa9", "cp936", "订", false},
		{"\xb0\xa1", "cp949", "가", false},
		{"\xc1", "koi8_r", "а", false},
		{"\xa4", "iso8859_15", "€", false},
		{"~{6)~}", "hz", "订", false},
		{"caf\xe9\xff", "", "caf\uFFFD\uFFFD", true},
		{"caf\xe9", " Latin1", "café", false},
		{"\x93\xfa", "shift_jis", "日", false},
		{"\x93", "shift_jis", "\uFFFD", true},
	} {
		got, notice, err := Decode([]byte(c.data), c.label)
		if err != nil || string(got) != c.expected || strings.Contains(notice, "`encoding`") != c.notice {
			t.Errorf("Decode(%q, %q) = %q, %q, %v", c.data, c.label, got, notice, err)
		}
	}
}

func TestDecodeDoesNotCopyUTF8(t *testing.T) {
	data := []byte("é")
	if got, _, _ := Decode(data, "utf8"); &got[0] != &data[0] {
		t.Error("the text is a copy")
	}
}

// encodeNewFile returns the bytes that write_file gives a new file.
func encodeNewFile(text []byte, label string) ([]byte, error) {
	data, _, err := Overwrite{Text: text, Label: label}.Encode()
	return data, err
}

// formatResult returns the bytes produced, or the error's text.
func formatResult(data []byte, err error) string {
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func TestEncode(t *testing.T) {
	for _, c := range []struct{ text, label, expected string }{
		{"é\r\n", "", "é\r\n"},
		{"日\n", "sjis", "\x93\xfa\n"},
		{"a", "utf-16be", "\x00a"},
		{BOM + "a", "utf-16le", "\xff\xfea\x00"},
		{strings.Repeat("é\n", 999) + "語", "latin1", "windows-1252 has no character '語' (U+8A9E): change the text or the `encoding`"},
	} {
		if got := formatResult(encodeNewFile([]byte(c.text), c.label)); got != c.expected {
			t.Errorf("Encode(%.20q, %q) = %q, expected %q", c.text, c.label, got, c.expected)
		}
	}
}

func TestEncodeAppend(t *testing.T) {
	for _, c := range []struct{ head, text, label, expected string }{
		{"", "é", "", "é"},
		{"\xff\xfea\x00", "é", "", "\xe9\x00"},
		{"\xfe\xff", BOM + "é", "utf-16", "\x00\xe9"},
		{"caf\xe9", "e", "", "e"},
		{"caf\xe9", "é", "", NotUTF8.WriteError().Error()},
		{"h\x00i\x00", "e", "", MaybeWide.WriteError().Error()},
		{"\x00\x00\x00h", "e", "", MaybeWide.WriteError().Error()},
		{"h\x00i\x00", "e", "utf-16", "e\x00"},
		{"a\nb\x00\n", "e", "", "e"},
		{"one line with a \x00 in it", "e", "", "e"},
		{"\x34\x04\x30\x04\n\x00", "e", "", MaybeWide.WriteError().Error()},
		{"\x1b$BF|\x1b(B", "é", "", MaybeISO2022.WriteError().Error()},
		{"", "e", "utf-8-sig", BOM + "e"},
		{"caf\xe9", "é", "latin1", "\xe9"},
		{strings.Repeat("語", SampleSize)[:SampleSize], "é", "", "é"},
	} {
		if got := formatResult(EncodeAppend([]byte(c.head), []byte(c.text), c.label)); got != c.expected {
			t.Errorf("EncodeAppend(%.20q, %q, %q) = %q, expected %q", c.head, c.text, c.label, got, c.expected)
		}
	}
}

func TestOverwrite(t *testing.T) {
	for _, c := range []struct{ old, readAs, text, label, expected, notice string }{
		{"", "", "a\r\n", "", "a\r\n", ""},
		{"", "", "a", "utf-16", "\xff\xfea\x00", ""},
		{"\xff\xfea\x00", "", "b", "", "\xff\xfeb\x00", ""},
		{"\xff\xfea\x00", "", BOM + "b", "utf-16le", "\xff\xfeb\x00", ""},
		{"\xfe\xff\x00a", "", "b", "utf-16", "\xfe\xff\x00b", ""},
		{"\x00\x00\xfe\xff", "", "b", "", "\x00\x00\xfe\xff\x00\x00\x00b", ""},
		{"\xff\xfea\x00", "", "b", "utf-8", "b", "UTF-16LE before this write, and absent after"},
		{"\xff\xfe\r\x00\n\x00", "", "\n", "", "\xff\xfe\n\x00", "CRLF before this write, and LF after"},
		{"a\x00", "utf-16", "b", "", "b\x00", ""},
		{"a\x00", "", "b", "", "b", "`encoding`"},
		{"since replaced", "utf-16le", "b", "", "b", ""},
		{BOM + "a", "", "b", "", "b", "byte order mark"},
		{"a\r", "", "no ending", "", "no ending", ""},
		{"caf\xe9", "", "caf\uFFFD", "", errLossyOverwrite.Error(), ""},
		{"caf\xe9", "", "caf\uFFFD", "utf-8", "caf\uFFFD", ""},
		{"caf\xe9", "latin1", "café", "", "café", "`encoding`"},
		{"\uFFFD", "", "\uFFFD!", "", "\uFFFD!", ""},
	} {
		data, notices, err := Overwrite{Old: []byte(c.old), ReadAs: c.readAs, Text: []byte(c.text), Label: c.label}.Encode()
		notice := strings.Join(notices, "\n")
		if got := formatResult(data, err); got != c.expected || !strings.Contains(notice, c.notice) || (notice == "") != (c.notice == "") {
			t.Errorf("%+q: got %q, %q", c, got, notice)
		}
	}
}

func TestUnknownLabels(t *testing.T) {
	for _, label := range []string{"klingon", "iso-2022-kr"} {
		_, _, decoding := Decode([]byte("\xff\xfe"), label)
		_, encoding := encodeNewFile(nil, label)
		_, appending := EncodeAppend(nil, nil, label)
		_, _, reading := ReadLines(t.Context(), strings.NewReader(""), 0, Range{}, label, 1)
		for _, err := range []error{decoding, encoding, appending, reading} {
			if err == nil || !strings.Contains(err.Error(), label) {
				t.Errorf("%s: got %v", label, err)
			}
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, label := range []string{"utf-8", "utf-16le", "shift_jis"} {
		data, _ := encodeNewFile([]byte(strings.Repeat("a line of text, with a little 日本語 in it\n", 25_000)), label)
		b.Run(label, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, _, err := Decode(data, label); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
