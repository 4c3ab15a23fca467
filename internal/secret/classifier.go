package secret

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/git"
)

// Reason says why a file's contents are withheld. The empty Reason means that they may be shown.
type Reason string

// The reasons, worded for users.
const (
	Ignored           Reason = "ignored by git"
	CredentialName    Reason = "may hold secrets"
	MovedFromWithheld Reason = "moved from a path that may hold secrets"
	PrivateKey        Reason = "holds a private key"
)

// Classifier decides which files are withheld. It caches git's ignore rules, so it serves one command or request.
type Classifier struct{ ignores *git.Ignores }

// NewClassifier returns a Classifier for a user who works in the canonical directory dir, if any.
func NewClassifier(dir string) *Classifier {
	ignores := git.NewIgnores(dir)
	if dir != "" {
		ignores.StartAt(dir)
	}
	return &Classifier{ignores}
}

// Classify returns the reason for withholding the file at a canonical path, given any versions of its contents.
// wasIgnored says whether git ignored the file when it was changed. The current rules count too,
// because a file is often written before the rule that ignores it.
func (c *Classifier) Classify(path string, wasIgnored bool, contents ...[]byte) Reason {
	switch {
	case wasIgnored || c.ignores.Ignored(path, fsops.File):
		return Ignored
	case c.IsUntrackedCredential(path):
		return CredentialName
	case slices.ContainsFunc(contents, hasPrivateKey):
		return PrivateKey
	}
	return ""
}

// IsUntrackedCredential reports whether the file at a canonical path is named like `.env`, and git does not track it.
func (c *Classifier) IsUntrackedCredential(path string) bool {
	return hasCredentialName(path) && !c.ignores.Tracked(path)
}

// IsIgnoredDirectory reports whether git ignores the directory at a canonical path, so that all its files are withheld.
func (c *Classifier) IsIgnoredDirectory(path string) bool {
	return c.ignores.Ignored(path, fsops.Directory)
}

func hasPrivateKey(content []byte) bool {
	return bytes.Contains(content, []byte("PRIVATE KEY-----")) || bytes.Contains(content, []byte("PRIVATE KEY BLOCK-----"))
}

func hasCredentialName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".tfvars", ".tfstate":
		return true
	case ".example", ".sample", ".template":
		return false
	}
	return strings.HasPrefix(name, ".env.") || name == "credentials" || name == "credentials.json"
}
