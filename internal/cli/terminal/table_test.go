package terminal

import (
	"bufio"
	"strings"
	"testing"
)

func TestTableWrite(t *testing.T) {
	for name, test := range map[string]struct {
		width    int
		rows     [][]string
		expected string
	}{
		"alignment":        {0, [][]string{{"1", "a", "x"}, {"10", "bbb", "y"}}, " 1  a    x\n10  bbb  y\n"},
		"wide characters":  {0, [][]string{{"1", "日本", "x"}, {"2", "a", "y"}}, "1  日本  x\n2  a     y\n"},
		"styles":           {0, [][]string{{"\x1b[1m1\x1b[0m", "x"}, {"10", "y"}}, " \x1b[1m1\x1b[0m  x\n10  y\n"},
		"empty column":     {0, [][]string{{"1", "", "x"}}, "1  x\n"},
		"heading, 2 lines": {0, [][]string{{"a heading"}, {"1", "a", "x\ny"}}, "a heading\n1  a  x\n      y\n"},
		"narrow terminal":  {8, [][]string{{"1", "abc", "xyz"}}, "1  abc\n   xyz\n"},
	} {
		table := Table{Stacks: true, RightAligned: []int{0}}
		for _, row := range test.rows {
			table.Add(row...)
		}
		var actual strings.Builder
		stream := &Stream{Width: test.width, buffer: bufio.NewWriter(&actual)}
		table.Write(stream)
		stream.Flush()
		if actual.String() != test.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual.String(), test.expected)
		}
	}
}
