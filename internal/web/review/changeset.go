package review

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/generated"
	"undofs/internal/message"
	"undofs/internal/secret"
	"undofs/journal/reviewed"
	"undofs/journal/types"
)

// changeset is the review of one selection, as the page lists it.
type changeset struct {
	*reviewed.Review
	query   types.Query
	files   []*file // in tree order
	byID    map[string]*file
	version string
}

// file is an entry of a changeset.
type file struct {
	types.FileDiff
	// sources is the file's diff or, for a rename that was recorded as a deletion and a creation, those two.
	sources []*types.FileDiff
	id      string // stays the same when the file is edited or renamed again
	version string // changes when its diff does
}

// readChangeset loads the current review of an encoded [types.GroupKey].
func (s *Server) readChangeset(ctx context.Context, selection string) (set *changeset, err error) {
	set = &changeset{byID: map[string]*file{}}
	if set.query, err = s.parseSelection(selection); err != nil {
		return nil, err
	}
	if set.Review, err = s.Journal.Review(ctx, set.query); err != nil {
		return nil, err
	}
	slices.SortStableFunc(set.Files, compareTreeOrder)
	err = set.pairRenames(ctx)
	for _, f := range set.files {
		f.id, f.version = computeDigest(f.OldPath, f.Kind), computeDigest(f.FileDiff)
		for set.byID[f.id] != nil {
			f.id = computeDigest(f.id)
		}
		set.byID[f.id], set.version = f, computeDigest(set.version, f.version)
	}
	return set, err
}

// compareTreeOrder orders files so that the subdirectories of each directory come before its files.
func compareTreeOrder(a, b *types.FileDiff) int {
	getKey := func(path string) string {
		dir, name := filepath.Split(path)
		return dir + "\xff" + name
	}
	return cmp.Compare(getKey(a.Path), getKey(b.Path))
}

// getFileState returns the decision on f, and a digest of all that it depends on. The state of a partly kept
// file takes reading all its versions, and the page asks again after every decision, so it is cached by that digest.
func (s *Server) getFileState(ctx context.Context, set *changeset, f *file) (state types.ReviewState, digest string, err error) {
	first, last := f.sources[0], f.sources[len(f.sources)-1]
	digest = computeDigest(f.version, set.GetFingerprint(first), set.GetFingerprint(last))
	if state, isCached := s.fileStates.Get(digest); isCached {
		return state, digest, nil
	}
	for _, source := range f.sources {
		sourceState, err := set.GetState(ctx, source)
		if err != nil {
			return "", "", err
		}
		if state != "" && state != sourceState {
			sourceState = types.StatePartlyKept
		}
		state = sourceState
	}
	s.fileStates.Add(digest, state)
	return state, digest, nil
}

type changesetResponse struct {
	Version string `json:"version"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// PendingCount and KeptCount count files. The others are undone.
	PendingCount int           `json:"pending"`
	KeptCount    int           `json:"kept"`
	Files        []fileItem    `json:"files"`
	Skipped      []skippedItem `json:"left"`
	Undos        []changeItem  `json:"undos"`
	Comments     []commentItem `json:"comments"`
}

type fileItem struct {
	fileSummary
	ID    string            `json:"id"`
	Path  string            `json:"path"`
	State types.ReviewState `json:"state"`
	// FoldReason says why the file starts folded, if it does.
	FoldReason string `json:"foldReason,omitempty"`
	// Version, Disk and Marks change with the file's diff, its state on disk, and its decisions and comments.
	Version string `json:"version"`
	Disk    string `json:"disk"`
	Marks   string `json:"marks"`
}

// getChangeset returns the files of a selection, without their contents.
func (s *Server) getChangeset(ctx context.Context, query url.Values) (*changesetResponse, error) {
	set, err := s.readChangeset(ctx, query.Get("selection"))
	if err != nil {
		return nil, err
	}
	s.changesets.Add(query.Get("selection"), set)
	response := &changesetResponse{Version: set.version, Skipped: s.listSkipped(set.Skipped)}
	classifier := secret.NewClassifier(s.Dir)
	for _, f := range set.files {
		state, digest, err := s.getFileState(ctx, set, f)
		if err != nil {
			return nil, err
		}
		response.Files = append(response.Files, fileItem{
			fileSummary: s.summarizeFile(f.FileDiff), ID: f.id, Path: s.encodePath(f.Path), State: state,
			FoldReason: findFoldReason(classifier, f), Version: f.version,
			Disk: getFingerprint(f.Path), Marks: computeDigest(digest, set.listComments(f)),
		})
		response.Added += f.Added
		response.Removed += f.Removed
		if state.IsPending() {
			response.PendingCount++
		} else if state == types.StateKept {
			response.KeptCount++
		}
	}
	for _, undo := range set.Undos {
		response.Undos = append(response.Undos, changeItem{ID: undo.ID, Time: undo.Time, Title: s.describeUndo(undo)})
	}
	for _, comment := range set.Comments {
		response.Comments = append(response.Comments, s.describeComment(comment))
	}
	beyondCount, err := s.countPathsBeyond(ctx, set.query)
	if beyondCount > 0 {
		text := message.FormatCount(beyondCount, "path") + " beyond this directory."
		response.Skipped = append(response.Skipped, skippedItem{Text: text})
	}
	return response, err
}

func findFoldReason(classifier *secret.Classifier, f *file) string {
	switch reason := classifier.Classify(f.Path, f.Ignored); {
	case reason != "":
		return string(reason)
	case generated.IsLockFile(f.Path):
		return "lock file"
	case generated.HasOutputName(f.Path) || f.Kind == fsops.File && generated.HasMarker(readHeader(f.Path)):
		return "generated"
	}
	return ""
}

// readHeader returns the start of the regular file at path, or nil.
func readHeader(path string) []byte {
	file, _, err := fsops.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	header, _ := io.ReadAll(io.LimitReader(file, generated.HeaderSize))
	return header
}

func (s *Server) describeUndo(undo *types.Change) string {
	title := formatList(listPaths(undo), 5, s.formatPath)
	switch {
	case len(undo.Undoes) == 0:
		return title + ", replaced by a restored version"
	case slices.ContainsFunc(undo.Files, func(file types.FileChange) bool { return file.Partial }):
		return "Part of " + title
	}
	return title
}

// countPathsBeyond counts the paths outside the page's directory that query's changes touched. The page does not name them.
func (s *Server) countPathsBeyond(ctx context.Context, query types.Query) (count int, err error) {
	query.Paths = nil
	if query.Boundary, err = s.Journal.Boundary(fsops.Rules{Everywhere: true}); err != nil || !isAgentSession(query.Session) {
		return 0, err
	}
	changes, err := s.Journal.History(ctx, query)
	changes = slices.DeleteFunc(changes, func(change *types.Change) bool { return change.UndoneBy != 0 })
	return len(slices.DeleteFunc(listPaths(changes...), func(path string) bool { return fsops.Within(path, s.Dir) })), err
}
