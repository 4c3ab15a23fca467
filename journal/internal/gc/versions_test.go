package gc

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestSelectVersions(t *testing.T) {
	absolute := func(name string) string {
		path, _ := filepath.Abs(filepath.Join("/", name))
		return path
	}
	// A history is a list of paths and of moves, written from>to. expected has x for each selected one.
	for _, test := range []struct{ root, history, expected string }{
		{"key", "key other", "x-"},
		{"key", "draft draft>key key draft", "xxx-"},
		{"key", "moved key key>moved moved key", "-xxxx"},
		{"dir/key", "old/key old/other old>dir dir/key", "x--x"},
		{"dir", "dir/a dir/a>b b dirty", "xxx-"},
	} {
		var versions []version
		for field := range strings.FieldsSeq(test.history) {
			v := version{path: absolute(field)}
			if from, to, isMove := strings.Cut(field, ">"); isMove {
				v = version{path: absolute(to), movedFrom: absolute(from)}
			}
			versions = append(versions, v)
		}
		actual := ""
		for _, isSelected := range selectVersions(absolute(test.root), versions) {
			actual += map[bool]string{true: "x", false: "-"}[isSelected]
		}
		if actual != test.expected {
			t.Errorf("%s in %q: got %s, expected %s", test.root, test.history, actual, test.expected)
		}
	}
}
