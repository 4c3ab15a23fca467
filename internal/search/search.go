package search

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"undofs/fsops"
	"undofs/internal/grep"
	"undofs/internal/parallel"
	"undofs/internal/progress"
	"undofs/internal/text"
)

// A Search is a pattern with its output limits.
type Search struct {
	Pattern *grep.Pattern
	// Encoding is the label of the files that are not UTF-8, if it is known.
	Encoding string
	Context  int // lines around each match
	Limit    int // matching lines
	Width    int // how many bytes of a line are kept
}

// Hits are the lines found in one file, or why it could not be searched.
type Hits struct {
	Path  string
	Lines []grep.Line
	// NeedsEncoding means that the file's encoding may have hidden matches, or garbled those found.
	NeedsEncoding bool
	Err           error
}

// Run searches regular files, by their canonical paths, and returns their hits in order.
// It returns at least Limit matching lines, if there are as many.
func (s Search) Run(ctx context.Context, paths []string) ([]Hits, error) {
	named, err := text.Detect(nil, s.Encoding)
	if err != nil {
		return nil, err
	}
	hits := make([]Hits, len(paths))
	var matchCount atomic.Int64
	// Batches are started in order, so stopping early leaves a complete prefix.
	const batchSize = 16
	err = parallel.Each((len(paths)+batchSize-1)/batchSize, parallel.CPU(), func(batch int) error {
		var opener fileOpener
		defer opener.close()
		for i, found := batch*batchSize, 0; i < min(len(paths), (batch+1)*batchSize) && found < s.Limit; i++ {
			hits[i] = s.searchFile(ctx, &opener, paths[i], named)
			hits[i].Path = paths[i]
			found += countMatches(hits[i].Lines)
			matchCount.Add(int64(countMatches(hits[i].Lines)))
		}
		if matchCount.Load() >= int64(s.Limit) {
			return errLimitReached
		}
		return progress.Step(ctx)
	})
	if err != nil && !errors.Is(err, errLimitReached) {
		return nil, err
	}
	return slices.DeleteFunc(hits, Hits.isEmpty), nil
}

var errLimitReached = errors.New("the search has found Limit matches")

// A fileOpener keeps the directory of the last file open, which saves a fifth of a search's time.
type fileOpener struct{ dir *fsops.Dir }

func (o *fileOpener) open(path string) (*os.File, fsops.Info, error) {
	if o.dir == nil || o.dir.Path(filepath.Base(path)) != path {
		o.close()
		o.dir, _ = fsops.OpenDir(fsops.Parent(path))
	}
	if o.dir == nil { // a directory may be unreadable while its files are readable
		return fsops.Open(path)
	}
	return o.dir.Open(filepath.Base(path))
}

func (o *fileOpener) close() {
	if o.dir != nil {
		o.dir.Close()
	}
}

func (h Hits) isEmpty() bool {
	return len(h.Lines) == 0 && !h.NeedsEncoding && (h.Err == nil || fsops.IsNotFound(h.Err))
}

func countMatches(lines []grep.Line) (n int) {
	for _, line := range lines {
		if line.Match {
			n++
		}
	}
	return n
}

// searchFile reads a file as it is, and then in the named encoding if that could show more.
// So a tree that mixes UTF-8 with one other encoding is searched whole.
func (s Search) searchFile(ctx context.Context, opener *fileOpener, path string, named text.Codec) Hits {
	file, info, err := opener.open(path)
	if err != nil {
		return Hits{Err: err}
	}
	defer file.Close()
	plain := fileScan{search: s, file: file, size: info.Size, checkEncoding: s.Encoding != "" || s.Pattern.HasNonASCII()}
	plain.run(ctx, "")
	// A short text in another encoding can be valid UTF-8 by chance.
	mayHide := s.Pattern.HasNonASCII() && len(plain.hits.Lines) == 0 && !plain.binary && !named.IsWide()
	if s.Encoding == "" || !plain.hits.NeedsEncoding && !mayHide {
		return plain.hits
	}
	decoded := fileScan{search: s, file: file, size: info.Size, checkEncoding: plain.hits.NeedsEncoding && s.Pattern.HasNonASCII()}
	decoded.run(ctx, s.Encoding)
	// Almost any bytes decode as UTF-16, so without NULs or a match nothing shows that it was right.
	unproven := named.IsWide() && !plain.binary && len(decoded.hits.Lines) == 0
	if decoded.binary || unproven {
		return plain.hits
	}
	return decoded.hits
}
