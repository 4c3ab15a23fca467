package journal

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"undofs/fsops"
	"undofs/internal/text"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Search finds the steps that changed the number of occurrences of a text in a file.
type Search struct {
	// UnsearchedCount is the number of steps so far whose contents were dropped.
	UnsearchedCount int

	journal *txn.Journal
	pattern []byte
	counts  map[fsops.Hash]int // most contents are one step's After and the next step's Before
}

// NewSearch returns a search for pattern, a literal text that must not be empty.
func (j *Journal) NewSearch(pattern string) *Search {
	return &Search{journal: j.core, pattern: []byte(pattern), counts: map[fsops.Hash]int{}}
}

// FilterChange returns change with only the files in which the number of occurrences changed, or nil if there are none.
func (s *Search) FilterChange(ctx context.Context, change *types.Change) (filtered *types.Change, err error) {
	err = s.journal.Lease(ctx, func(lease *store.Lease) (err error) {
		filtered = change.FilterFiles(func(file types.FileChange) bool {
			if file.Dropped {
				s.UnsearchedCount++
				return false
			}
			before, beforeErr := s.count(lease.View, file.Before.Content)
			after, afterErr := s.count(lease.View, file.After.Content)
			err = cmp.Or(err, beforeErr, afterErr)
			return before != after
		})
		return err
	})
	return filtered, err
}

func (s *Search) count(view store.Viewer, content fsops.Content) (count int, err error) {
	count, known := s.counts[content.Hash]
	switch {
	case known || content.Size == 0:
		return count, nil
	case content.Size > txn.MaxDiffable:
		count, err = countIn(store.NewReader(view, content), s.pattern)
	default:
		var data []byte
		data, err = store.ReadAll(view, content)
		decoded, _ := text.DecodeForDiff(data)
		count = bytes.Count(decoded[0], s.pattern)
	}
	s.counts[content.Hash] = count
	return count, err
}

// countIn is bytes.Count for a stream.
func countIn(r io.Reader, pattern []byte) (count int, err error) {
	var window bytes.Buffer
	for err == nil {
		_, err = io.CopyN(&window, r, 1<<20)
		for at := bytes.Index(window.Bytes(), pattern); at >= 0; at = bytes.Index(window.Bytes(), pattern) {
			count++
			window.Next(at + len(pattern))
		}
		window.Next(max(window.Len()-len(pattern)+1, 0)) // keep the bytes that could start another occurrence
	}
	if err == io.EOF { //nolint:errorlint // io never wraps it
		err = nil
	}
	return count, err
}
