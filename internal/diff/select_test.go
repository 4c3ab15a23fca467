package diff

import "testing"

func TestFindConversion(t *testing.T) {
	for _, test := range []struct {
		before, after string
		expected      Conversion
	}{
		{"a\r\nb\r\n", "a\nc\n", Conversion{"\r\n", "\n"}},
		{"a\nb", "a\r\nb", Conversion{"\n", "\r\n"}},
		{"a\r\n", "a\r\nb\nc\n", Conversion{}},
		{"", "a\r\n", Conversion{}},
	} {
		if actual := FindConversion([]byte(test.before), []byte(test.after)); actual != test.expected {
			t.Errorf("%q to %q: actual %q, expected %q", test.before, test.after, actual, test.expected)
		}
	}
}

func TestMapRange(t *testing.T) {
	edits := []Edit{{2, 2, 2, 5}, {4, 8, 7, 8}} // inserts 3 lines, and replaces 4 lines by 1
	for _, test := range []struct{ old, expected [2]int }{
		{[2]int{0, 2}, [2]int{0, 2}},
		{[2]int{2, 3}, [2]int{5, 6}},
		{[2]int{2, 2}, [2]int{2, 5}},
		{[2]int{1, 3}, [2]int{1, 6}},
		{[2]int{5, 6}, [2]int{7, 8}},
		{[2]int{8, 10}, [2]int{8, 10}},
	} {
		start, end := MapRange(edits, test.old[0], test.old[1])
		if actual := [2]int{start, end}; actual != test.expected {
			t.Errorf("%v: actual %v, expected %v", test.old, actual, test.expected)
		}
	}
}
