package roots

import (
	"path/filepath"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestURIsAsClientsSendThem(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		uri      string
		windows  bool
		expected string
	}{
		{"file:///a/b%20c", false, "/a/b c"},
		{"FILE://localhost/a", false, "/a"},
		{"file:/a", false, "/a"},
		{"file:///src/C#", false, "/src/C#"},
		{"file:///my%20C#/why?", false, "/my C#/why?"},
		{"file:///100%/a%20b", false, "/100%/a%20b"},
		{`file:///a\b`, false, `/a\b`},
		{"/plain%20path", false, "/plain%20path"},
		{"file://host/a", false, refused},
		{"file:a", false, refused},
		{`file://C:\Proj`, false, refused},
		{`file://C:\Proj\C#`, true, "C:/Proj/C#"},
		{"file://C:/Proj", true, "C:/Proj"},
		{"file:///c%3A/Proj", true, "c:/Proj"},
		{"file://C%3A%5CProj", true, "C:/Proj"},
		{"file:///C:", true, "C:/"},
		{"file://server/share/a", true, "//server/share/a"},
		{`file://\\server\share`, true, "//server/share"},
		{"file:///Proj", true, refused},
	} {
		got, err := decodeURI(c.uri, c.windows)
		if got != c.expected || (err != nil) != (c.expected == refused) {
			t.Errorf("%s: got %q, %v; expected %q", c.uri, got, err, c.expected)
		}
	}
}

func TestAPercentInARootMayBePartOfItsName(t *testing.T) {
	base := t.TempDir()
	treetest.Write(t, base, treetest.Tree{"only%41/a": "", "both%41/a": "", "bothA/a": "", "a b%41/a": "", "a bA/a": ""})
	for input, expected := range map[string]string{"only%41": "only%41", "both%41": "bothA", "a b%41": "a b%41"} {
		got, err := parseRootURI(FormatURI(base) + "/" + input)
		if err != nil || got != filepath.Join(base, expected) {
			t.Errorf("%s: got %q, %v; expected %q", input, got, err, expected)
		}
	}
}
