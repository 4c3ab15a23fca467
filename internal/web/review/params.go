package review

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

// Selections and paths are encoded as ASCII in requests, because JSON cannot carry text that is not UTF-8.

// parseSelection returns the query for an encoded [types.GroupKey].
func (s *Server) parseSelection(text string) (types.Query, error) {
	key, err := types.ParseGroupKey(text)
	return key.Narrow(types.Query{Scope: s.scope}), err
}

func (s *Server) encodePath(path string) string { return url.PathEscape(fsops.Relative(path, s.Dir)) }

// parsePath is the inverse of encodePath. It rejects a path outside the page's directory.
func (s *Server) parsePath(encoded string) (string, error) {
	name, err := url.PathUnescape(encoded)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is not a path inside %s", message.QuoteName(name), s.Dir)
	}
	return s.resolveInScope(filepath.Join(s.Dir, name))
}

// resolveInScope resolves the symlinks in path except its last component, and fails if the result is outside the boundary.
func (s *Server) resolveInScope(path string) (string, error) {
	return s.scope.Boundary.Resolve(fsops.Live{}, path, fsops.Remove)
}

// computeDigest hashes values, so that a later request can say which ones the page showed.
func computeDigest(values ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, values...)))
}
