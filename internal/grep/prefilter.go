package grep

import (
	"bytes"
	"encoding/binary"
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxLiterals bounds the number of passes over the text.
const maxLiterals = 64

// A prefilter selects the lines that are candidates for the regexp.
type prefilter struct {
	literals  [][]byte // every match contains one of these; empty if nothing is known
	foldsCase bool     // literals and text are compared after foldCase
}

func newPrefilter(re *syntax.Regexp) (f prefilter) {
	f.literals = f.findRequiredLiterals(re)
	for i, literal := range f.literals {
		if f.foldsCase {
			literal = foldCase(new(bytes.Buffer), literal)
		}
		f.literals[i] = trimToRareByte(literal)
	}
	return f
}

// trimToRareByte returns the suffix of literal that starts with its rarest byte, since bytes.Index stops at each first byte.
func trimToRareByte(literal []byte) []byte {
	const minLength, byRisingFrequency = 5, "kwy_=vb.g/h)(xm,0pdulfcsoainr\tte "
	rarest := 0
	for i := 1; i <= len(literal)-minLength; i++ {
		if strings.IndexByte(byRisingFrequency, literal[i]) < strings.IndexByte(byRisingFrequency, literal[rarest]) {
			rarest = i
		}
	}
	return literal[rarest:]
}

func (f *prefilter) findRequiredLiterals(re *syntax.Regexp) (literals [][]byte) {
	switch {
	case re.Op == syntax.OpLiteral && slices.Contains(re.Rune, utf8.RuneError): // it also matches any invalid byte
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0:
		f.foldsCase = true
		return expandCase(re.Rune)
	case re.Op == syntax.OpLiteral:
		return [][]byte{[]byte(string(re.Rune))}
	case re.Op == syntax.OpConcat, re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		for _, sub := range re.Sub {
			if next := f.findRequiredLiterals(sub); len(literals) == 0 || len(next) > 0 && estimateCost(next) < estimateCost(literals) {
				literals = next
			}
		}
	case re.Op == syntax.OpAlternate:
		for _, sub := range re.Sub {
			next := f.findRequiredLiterals(sub)
			if len(next) == 0 || len(literals)+len(next) > maxLiterals {
				return nil
			}
			literals = append(literals, next...)
		}
	}
	return literals
}

// estimateCost counts a pass for each literal, and the regexp for each of its likely occurrences.
func estimateCost(literals [][]byte) (cost int) {
	for _, literal := range literals {
		cost += 1 + 512>>len(literal)
	}
	return cost
}

// expandCase returns the literals for a text in any case, given that foldCase covers only ASCII.
func expandCase(runes []rune) (literals [][]byte) {
	if index := slices.IndexFunc(runes, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }); index >= 0 {
		for r := runes[index]; len(literals) == 0 || r != runes[index]; r = unicode.SimpleFold(r) {
			literals = append(literals, []byte(string(r)))
		}
		return literals
	}
	literals = [][]byte{[]byte(string(runes))}
	for letters, variant := range map[string]string{"Kk": "\u212a", "Ss": "\u017f"} { // the Kelvin sign and the long s
		if strings.ContainsAny(string(runes), letters) {
			literals = append(literals, []byte(variant))
		}
	}
	return literals
}

// foldCase overwrites buffer with data, and sets in every byte the bit that makes an ASCII letter lowercase.
func foldCase(buffer *bytes.Buffer, data []byte) []byte {
	const wordSize, caseBits = 8, 0x2020202020202020
	buffer.Reset()
	buffer.Write(data)
	buffer.Write(make([]byte, wordSize)) // completes the last word
	for rest := buffer.Bytes(); len(rest) >= wordSize; rest = rest[wordSize:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|caseBits)
	}
	return buffer.Bytes()[:len(data)]
}

var foldBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// findCandidates yields the offset of each line of data that may match.
func (f prefilter) findCandidates(data []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		searched := data
		if f.foldsCase && len(f.literals) > 0 {
			buffer := foldBuffers.Get().(*bytes.Buffer)
			defer foldBuffers.Put(buffer)
			searched = foldCase(buffer, data)
		}
		// The next occurrence of each literal is cached, so that a frequent one does not repeat the search for a rare one.
		occurrences := slices.Repeat([]int{-1}, len(f.literals))
		for start := 0; start < len(data); _, start = readLine(data, start) {
			for i, literal := range f.literals {
				if occurrences[i] < start {
					skipped, _, _ := bytes.Cut(searched[start:], literal)
					occurrences[i] = start + len(skipped)
				}
			}
			first := start
			if len(occurrences) > 0 {
				first = slices.Min(occurrences)
			}
			if first == len(data) {
				return
			}
			start += bytes.LastIndexByte(data[start:first], '\n') + 1
			if !yield(start) {
				return
			}
		}
	}
}
