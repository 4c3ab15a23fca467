package text

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestReadLines(t *testing.T) {
	for _, c := range []struct {
		data             string
		span             Range
		expected, notice string
	}{
		{"", Range{Offset: 1, Limit: 1}, "", ""},
		{"", Range{Limit: 1, Tail: true}, "", ""},
		{"a\r\nb\r\nc\r\n", Range{Limit: 2}, "a\nb", ""},
		{"a\nb\n", Range{Limit: 0}, "", ""},
		{"a\nb\nc", Range{Offset: 2, Limit: math.MaxInt}, "b\nc", ""},
		{"a\nb\n\n", Range{Limit: 2, Tail: true}, "b\n", ""},
		{"a\nb\r", Range{Limit: 9, Tail: true}, "a\nb", ""},
		{"a\rb\r\nc\rd\r", Range{Offset: 2, Limit: 2}, "b\nc", ""},
		{"a\rb\r", Range{Limit: 1, Tail: true}, "b", ""},
		{"a\x00\n\x00b\x00", Range{Limit: 1}, "a\x00", "UTF-16"},
		{BOM + "a\nb", Range{Limit: 1}, BOM + "a", ""},
		{"a\nb\n", Range{Offset: 3, Limit: 1}, "", "line count is 2."},
		{"a", Range{Offset: 9, Limit: 1}, "", "line count is 1."},
		{"a\n\xe9", Range{Limit: 1, Tail: true}, "\uFFFD", "`encoding`"},
		{"\xff\xfe\x05\x0a\x00\x01\n\x00b\x00", Range{Limit: 1}, "\u0a05\u0100", ""},
	} {
		got, notice, err := ReadLines(t.Context(), strings.NewReader(c.data), int64(len(c.data)), c.span, "", math.MaxInt)
		if err != nil || string(got) != c.expected || !strings.Contains(notice, c.notice) || (notice == "") != (c.notice == "") {
			t.Errorf("%q %+v: got %q, %q, %v", c.data, c.span, got, notice, err)
		}
	}
}

// endlessLine is one line of any length, which counts what is read from it.
type endlessLine struct{ read int }

func (e *endlessLine) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	e.read += len(p)
	return len(p), nil
}

func TestAHugeLineIsRefusedEarly(t *testing.T) {
	for _, span := range []Range{{Limit: 1}, {Limit: math.MaxInt}, {Limit: 1, Tail: true}} {
		var file endlessLine
		if _, _, err := ReadLines(t.Context(), &file, 1<<40, span, "utf-16le", 1000); !errors.Is(err, ErrTooLong) || file.read > 2*blockSize {
			t.Errorf("%+v: got %v after %d bytes", span, err, file.read)
		}
	}
}

func TestReadLinesStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, _, err := ReadLines(ctx, new(endlessLine), 1<<60, Range{Offset: 2, Limit: 1}, "", 10); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFileShorterThanItsSize(t *testing.T) {
	got, _, err := ReadLines(t.Context(), strings.NewReader("a\nb\n"), 4096, Range{Offset: 2, Limit: 5}, "", 1<<20)
	if err != nil || string(got) != "b" {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzReadLines compares with splitting the whole text. Copies carry it over block boundaries.
func FuzzReadLines(f *testing.F) {
	for encoding := range uint8(3) {
		f.Add("ab\r\n\u0a05\u0100\n\n", uint16(20_000), uint16(30_000), int16(30_000), false, encoding, uint32(1<<20))
		f.Add("abcdefg\r\n", uint16(20_000), uint16(0), int16(15_000), true, encoding, uint32(119_999))
		f.Add("a\r\nb\r", uint16(60_000), uint16(60_000), int16(30_000), false, encoding, uint32(1<<20))
		f.Add("a\r\nb\r", uint16(60_000), uint16(0), int16(32_000), true, encoding, uint32(1<<20))
		f.Add("\r\n", uint16(9), uint16(2), int16(5), false, encoding, uint32(3))
	}
	f.Fuzz(func(t *testing.T, segment string, copies, offset uint16, limit int16, tail bool, encoding uint8, maxBytes uint32) {
		if !utf8.ValidString(segment) || len(segment) > 16 || strings.HasPrefix(segment, "\x00") {
			t.Skip()
		}
		whole := strings.Repeat(segment, int(copies))
		data := []byte(whole)
		if label := []string{"", "utf-16le", "utf-16be"}[encoding%3]; label != "" {
			data, _ = encodeNewFile([]byte(BOM+whole), label)
		}
		lines := strings.Split(strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(whole), "\n"), "\n")
		count := int(limit)
		if limit < 0 {
			count = len(lines)
		}
		first := min(len(lines), max(0, int(offset)-1))
		if tail {
			first = max(0, len(lines)-count)
		}
		expected := strings.Join(lines[first:min(len(lines), first+count)], "\n")
		got, _, err := ReadLines(t.Context(), bytes.NewReader(data), int64(len(data)), Range{int(offset), count, tail}, "", int(maxBytes))
		if len(expected) > int(maxBytes) {
			if !errors.Is(err, ErrTooLong) {
				t.Fatalf("got %v for %d bytes", err, len(expected))
			}
		} else if err != nil || string(got) != expected {
			t.Fatalf("got %.80q, %v; expected %.80q", got, err, expected)
		}
	})
}

func BenchmarkReadLines(b *testing.B) {
	const lines = 1 << 20
	for _, label := range []string{"utf-8", "utf-16le"} {
		data, _ := encodeNewFile(bytes.Repeat([]byte("one line of a rather long log\r\n"), lines), label)
		for name, span := range map[string]Range{"head": {Limit: 10}, "tail": {Limit: 10, Tail: true}, "far": {Offset: lines - 10, Limit: 10}} {
			b.Run(label+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, _, err := ReadLines(b.Context(), bytes.NewReader(data), int64(len(data)), span, label, 1<<20); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
