package filegroup

import (
	"slices"
	"testing"
)

func TestPrimary(t *testing.T) {
	for _, test := range []struct{ path, expected string }{
		{"/p/dev.db", "/p/dev.db"},
		{"/p/dev.db-wal", "/p/dev.db"},
		{"/p/dev.db-shm", "/p/dev.db"},
		{"/p/History-journal", "/p/History"},
		{"/p/-wal", "/p/-wal"},
		{"-wal", "-wal"},
		{"/p/a-wal/b", "/p/a-wal/b"},
	} {
		actual := Primary(test.path)
		if actual != test.expected || !slices.Contains(Members(actual), test.path) {
			t.Errorf("Primary(%q) = %q with members %q, expected %q", test.path, actual, Members(actual), test.expected)
		}
	}
}

func TestHasSignature(t *testing.T) {
	for header, expected := range map[string]bool{
		"SQLite format 3\x00\x10\x00":          true,
		"\x37\x7f\x06\x82\x00\x2d\xe2\x18":     true,
		"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7\x00": true,
		"SQLite format 3 is documented here":   false,
		"":                                     false,
	} {
		if actual := hasSignature([]byte(header)); actual != expected {
			t.Errorf("hasSignature(%q) = %t, expected %t", header, actual, expected)
		}
	}
}

func TestIsDatabase(t *testing.T) {
	for _, test := range []struct {
		path, header string
		size         int64
		expected     bool
	}{
		{"app.db", "SQLite format 3\x00", 4096, true},
		{"app.db", "SQLite format 3\x00", 4097, false},
		{"app.db", "some other format", 4096, false},
		{"app.db-wal", "\x37\x7f\x06\x82", 32, true},
		{"app.db-wal", "\x37\x7f\x06\x82", 4, false},
	} {
		data := make([]byte, test.size)
		copy(data, test.header)
		actual, err := IsDatabase(test.path, test.size, func(start, end int64) ([]byte, error) { return data[start:end], nil })
		if actual != test.expected || err != nil {
			t.Errorf("IsDatabase of %+v = %t, %v", test, actual, err)
		}
	}
}
