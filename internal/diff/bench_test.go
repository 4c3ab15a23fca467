package diff

import (
	"bytes"
	"slices"
	"strconv"
	"testing"
)

func withOneEdit(data []byte) []byte {
	return slices.Insert(slices.Clone(data), len(data)/2, 'x')
}

func BenchmarkLines(b *testing.B) {
	r := newRandom(1)
	source := buildMebibyte(b, "net/http")
	distinct := generateLines(1_400_000, strconv.Itoa)
	shuffled := splitTestLines(distinct)
	r.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	coinFlips := func() []byte { return generateLines(5<<20, func(int) string { return strconv.Itoa(r.IntN(2)) }) }
	longLine := bytes.Repeat([]byte("x, "), 10<<20/3)

	for _, bench := range []struct {
		name          string
		before, after []byte
	}{
		{"1MiB/one edit", source, withOneEdit(source)},
		{"1MiB/300 edits", source, applyRandomEdits(r, source, 300, 0, CountLines(source))},
		{"1MiB/every line edited", source, bytes.ReplaceAll(source, []byte("\n"), []byte(";\n"))},
		{"1MiB/unrelated", source, buildMebibyte(b, "go/types")},
		{"10MiB/shuffled", distinct, slices.Concat(shuffled...)},
		{"10MiB/two values", coinFlips(), coinFlips()},
		{"10MiB/periodic", bytes.Repeat(toLines("aab"), 10<<20/6), bytes.Repeat(toLines("abb"), 10<<20/6)},
		{"10MiB/one line", longLine, withOneEdit(longLine)},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				Lines(bench.before, bench.after).Stat()
			}
		})
	}
}

func BenchmarkUnified(b *testing.B) {
	before := buildMebibyte(b, "net/http")
	after := withOneEdit(before)
	for b.Loop() {
		Unified("file", before, after)
	}
}

func BenchmarkMerge(b *testing.B) {
	base := buildMebibyte(b, "net/http")
	ours, theirs := applyRandomEdits(newRandom(1), base, 20, 0, CountLines(base)), withOneEdit(base)
	for b.Loop() {
		Merge(base, ours, theirs)
	}
}

func BenchmarkWords(b *testing.B) {
	before, after := string(buildMebibyte(b, "net/http")), string(buildMebibyte(b, "go/types"))
	for b.Loop() {
		Words(before, after)
	}
}
