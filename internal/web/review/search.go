package review

import (
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/journal/types"
)

type pathItem struct {
	Name      string `json:"name"`
	Path      string `json:"path"`
	IsDeleted bool   `json:"isDeleted"`
}

// findPaths returns the first maxListed files with a timeline whose relative path contains the parameter "text", ignoring case.
func (s *Server) findPaths(ctx context.Context, query url.Values) (items []pathItem, err error) {
	paths, err := s.listKnownPaths(ctx)
	text := strings.ToLower(query.Get("text"))
	for _, path := range paths {
		if len(items) < maxListed && strings.Contains(strings.ToLower(fsops.Relative(path, s.Dir)), text) {
			_, statErr := os.Lstat(path)
			items = append(items, pathItem{Name: s.formatPath(path), Path: s.encodePath(path), IsDeleted: statErr != nil})
		}
	}
	return items, err
}

// listKnownPaths returns the files that a scan saved or a change touched. The result is cached until the journal changes.
func (s *Server) listKnownPaths(ctx context.Context) ([]string, error) {
	fingerprint := s.getJournalFingerprint()
	if paths, isCached := s.knownPaths.Get(fingerprint); isCached {
		return paths, nil
	}
	paths, err := s.Journal.ListSavedFiles(ctx, s.Dir)
	if err != nil {
		return nil, err
	}
	for change, err := range s.Journal.Changes(ctx, types.Query{Scope: s.scope}) {
		if err != nil {
			return nil, err
		}
		for _, file := range change.Files {
			if file.Before.Kind == fsops.File || file.After.Kind == fsops.File {
				paths = append(paths, file.Path)
			}
		}
	}
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !s.scope.AreVisible(path) })
	s.knownPaths.Add(fingerprint, paths)
	return paths, nil
}
