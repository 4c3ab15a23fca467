package action

import "testing"

func TestFindAppend(t *testing.T) {
	for _, test := range []struct {
		found    string
		expected outcome
		written  int64
	}{
		{"", notApplied, 0},
		{"line", applied, 4},
		{"other line", applied, 4},
		{"line other", modifiedSince, 0},
		{"li", torn, 2},
		{"l\x00\x00\x00", torn, 4},
		{"other", notApplied, 0},
	} {
		tail := fileTail{difference: []byte("line"), found: []byte(test.found), start: 10, size: 10 + int64(len(test.found))}
		if actual, written := tail.findAppend(); actual != test.expected || written != test.written {
			t.Errorf("%q: got outcome %d with %d bytes, expected %d with %d", test.found, actual, written, test.expected, test.written)
		}
	}
}
