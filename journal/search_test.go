package journal

import (
	"bytes"
	"testing"
)

func TestCountInFindsTextAcrossReads(t *testing.T) {
	for _, text := range []string{"x", "xx", "needle"} {
		for start := 1<<20 - 7; start <= 1<<20; start++ {
			data := append(bytes.Repeat([]byte("-"), start), "needlexxxneedle"...)
			actual, err := countIn(bytes.NewReader(data), []byte(text))
			if expected := bytes.Count(data, []byte(text)); actual != expected || err != nil {
				t.Errorf("%q from byte %d: %d, %v; expected %d", text, start, actual, err, expected)
			}
		}
	}
}
