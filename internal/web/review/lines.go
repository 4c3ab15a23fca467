package review

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"undofs/fsops"
	"undofs/internal/web/view"
	"undofs/journal/types"
)

// The handlers in this file serve the contents of a cached part.

// getLines returns, by side and index, the lines of a part whose indexes are in the parameters "old" and "new".
func (s *Server) getLines(_ context.Context, query url.Values) (map[string]map[int][]view.Span, error) {
	p, isCached := s.parts.Get(query.Get("view"))
	if !isCached {
		return nil, errStale
	}
	lines := map[string]map[int][]view.Span{"old": {}, "new": {}}
	for name, side := range map[string]*view.Side{"old": p.comparison.Old, "new": p.comparison.New} {
		for _, text := range query[name] {
			index, err := strconv.Atoi(text)
			if err != nil || index < 0 || index >= len(side.Lines) {
				return nil, fmt.Errorf("invalid line index %q: expected 0 to %d", text, len(side.Lines)-1)
			}
			lines[name][index] = side.StyleLine(index)
		}
	}
	return lines, nil
}

// getImage returns the side "old" or "new" of patch. contentType is empty unless that is an image.
func getImage(patch types.FilePatch, side string) (contentType string, data []byte) {
	state, data := patch.After, patch.New
	if side == "old" {
		state, data = patch.Before, patch.Old
	}
	if state.Kind != fsops.File || len(data) == 0 {
		return "", nil
	}
	if detected := http.DetectContentType(data); strings.HasPrefix(detected, "image/") {
		return detected, data
	}
	return map[string]string{".svg": "image/svg+xml", ".avif": "image/avif"}[strings.ToLower(filepath.Ext(patch.Path))], data
}

func (s *Server) serveImage(w http.ResponseWriter, r *http.Request) {
	p, _ := s.parts.Get(r.URL.Query().Get("view"))
	contentType, data := getImage(p.patch, r.URL.Query().Get("side"))
	if contentType == "" {
		http.NotFound(w, r)
		return
	}
	// An SVG file that is opened in a tab of its own must not run scripts with the page's origin.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(data)
}
