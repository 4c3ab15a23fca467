package text

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// The encodings that have a byte order mark.
var (
	utf8Codec = Codec{name: "utf-8", encoding: unicode.UTF8, bom: BOM}
	utf16LE   = Codec{name: "utf-16le", encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), bom: "\xff\xfe"}
	utf16BE   = Codec{name: "utf-16be", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), bom: "\xfe\xff"}
	utf32LE   = Codec{name: "utf-32le", encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), bom: "\xff\xfe\x00\x00"}
	utf32BE   = Codec{name: "utf-32be", encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), bom: "\x00\x00\xfe\xff"}

	defaultCodec = Codec{name: "utf-8", encoding: unicode.UTF8, bom: BOM, isDefault: true}

	// UTF-32LE's mark starts with that of UTF-16LE, so it comes first.
	wideCodecs = []Codec{utf32LE, utf32BE, utf16LE, utf16BE}
)

// lookupCodec returns the codec that a label names.
func lookupCodec(label string) (Codec, error) {
	if label == "" {
		return defaultCodec, nil
	}
	// Programs differ in where they put hyphens and underscores, so only the words count.
	words := regexp.MustCompile(`[a-z]+|[0-9]+`).FindAllString(strings.ToLower(label), -1)
	unindexed := map[string]Codec{
		"utf8sig": utf8Codec.withBOM(), "utf8bom": utf8Codec.withBOM(), "utf16": utf16LE.withBOM(),
		"utf32": utf32LE.withBOM(), "utf32le": utf32LE, "utf32be": utf32BE,
	}
	if c, found := unindexed[strings.Join(words, "")]; found {
		return c, nil
	}
	for _, spelling := range append([]string{label, aliases[strings.Join(words, "")]}, joinVariants(words)...) {
		if c, found := lookupIndexed(spelling); found {
			return c, nil
		}
	}
	return Codec{}, fmt.Errorf("unknown `encoding` %.40q, or one with no decoder here: "+
		"use a name such as utf-8, utf-16le, windows-1252, cp437, shift_jis or gbk", label)
}

func (c Codec) withBOM() Codec {
	c.writeBOM = true
	return c
}

// aliases maps common labels that the indexes lack to indexed names.
var aliases = map[string]string{
	"cp932": "shift_jis", "windows932": "shift_jis", "shiftjis": "shift_jis", "eucjp": "euc-jp",
	"cp949": "euc-kr", "ms949": "euc-kr", "uhc": "euc-kr", "euckr": "euc-kr",
	"cp950": "big5", "ms950": "big5", "euccn": "gbk", "hz": "hz-gb-2312",
	"cp874": "windows-874", "cp858": "ibm00858", "cp1047": "ibm1047", "cp1140": "ibm01140", "cp65001": "utf-8",
	"macroman": "macintosh", "maccyrillic": "x-mac-cyrillic",
}

// joinVariants returns every way of joining a few words by a hyphen, an underscore or nothing.
func joinVariants(words []string) (all []string) {
	if len(words) <= 1 || len(words) > 4 {
		return []string{strings.Join(words, "")}
	}
	for _, rest := range joinVariants(words[1:]) {
		all = append(all, words[0]+"-"+rest, words[0]+"_"+rest, words[0]+rest)
	}
	return all
}

// lookupIndexed looks in WHATWG's index, and then in IANA's, which adds the code pages of DOS and EBCDIC.
func lookupIndexed(name string) (Codec, bool) {
	var c Codec
	// WHATWG maps a few retired labels to an encoding that discards all text.
	if found, err := htmlindex.Get(name); err == nil && found != encoding.Replacement {
		c.encoding = found
		c.name, _ = htmlindex.Name(found)
	} else if found, _ := ianaindex.IANA.Encoding(name); found != nil {
		c.encoding = found
		c.name, _ = ianaindex.IANA.Name(found)
	} else {
		return c, false
	}
	for _, known := range []Codec{utf8Codec, utf16LE, utf16BE} {
		if strings.EqualFold(c.name, known.name) {
			return known, true
		}
	}
	return c, true
}
