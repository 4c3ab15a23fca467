package secret

import (
	"path/filepath"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
)

func TestClassify(t *testing.T) {
	dir := fsops.Canonical(t.TempDir())
	treetest.Write(t, dir, treetest.Tree{".gitignore": "local/\n"})
	for _, test := range []struct {
		name, content string
		wasIgnored    bool
		expected      Reason
	}{
		{name: "main.go"},
		{name: ".env.example"},
		{name: "notes", wasIgnored: true, expected: Ignored},
		{name: "local/notes", expected: Ignored},
		{name: ".env.production", expected: CredentialName},
		{name: "id", content: "-----BEGIN OPENSSH PRIVATE KEY-----\n", expected: PrivateKey},
	} {
		actual := NewClassifier(dir).Classify(filepath.Join(dir, test.name), test.wasIgnored, []byte(test.content))
		if actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
	}
}
