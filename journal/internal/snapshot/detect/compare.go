package detect

import (
	"slices"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/worktree"
	"undofs/journal/types"
)

// comparison finds the steps that lead from the expected state of all roots to the scanned one.
type comparison struct {
	*Result
	detector        *detector
	expected, found *snapshot.View
	// repositorySteps mark the metadata directories that were lost, preceding are
	// the changes that must have preceded recorded ones, and steps are the other differences.
	repositorySteps, preceding, steps []store.Step
	// placeholders are the files that were created and then moved, with the index of their creation in preceding.
	placeholders map[*snapshot.Node]int
	// since is the file clock at the last scan of the root that is being compared.
	since int64
	// removed has the files that are no longer at their path.
	removed map[snapshot.Identity]bool
}

func (d *detector) compare() (*Result, error) {
	c := &comparison{
		Result: d.newResult(), detector: d, expected: d.reader.NewView(nil), found: d.reader.NewView(nil),
		placeholders: map[*snapshot.Node]int{}, removed: map[snapshot.Identity]bool{},
	}
	outermost := c.mergeRoots()
	c.findMoves(outermost)
	for _, r := range outermost {
		c.since = r.since
		c.compareNodes(c.getPair(r.Path))
	}
	for _, r := range d.roots {
		for _, unsaved := range r.Unsaved {
			// What a command names is reported as unsavable, or once it has been lost.
			if !r.Kind.IsNamedByCommand() && !c.found.Lookup(unsaved.Path).IsSaved() {
				c.Unsaved = append(c.Unsaved, unsaved)
			}
		}
	}
	steps, heads, err := d.splitFollowedSteps(c.steps)
	if err == nil {
		err = d.countLines(steps)
	}
	c.Steps, c.Heads, c.Unsaved = slices.Concat(c.repositorySteps, c.preceding, steps), heads, snapshot.SortByPath(c.Unsaved)
	worktree.Label(&store.Entry{Steps: c.Steps, Heads: slices.Clip(heads)})
	return c.Result, err
}

// mergeRoots builds the two views, in which an inner root supplies what the outer one
// has not saved. One comparison then covers both. It returns the roots that lie in no other.
func (c *comparison) mergeRoots() (outermost []*scannedRoot) {
	isRoot := map[string]bool{}
	for i, r := range c.roots {
		c.found.Merge(c.detector.reader.NewView(c.Snapshots[i]), r.Path)
		expected := c.detector.reader.NewView(r.Base)
		replayer{c, r.Path, expected}.replay(r.steps)
		c.expected.Merge(expected, r.Path)
		if !slices.ContainsFunc(slices.Collect(fsops.Ancestors(r.Path)), func(dir string) bool { return isRoot[dir] }) {
			outermost = append(outermost, r)
		}
		isRoot[r.Path] = true
	}
	return outermost
}

// getPair returns the expected and the scanned state of path.
func (c *comparison) getPair(path string) snapshot.Pair {
	return snapshot.Pair{Path: path, Before: c.expected.Lookup(path), After: c.found.Lookup(path)}
}

// mayDiffer reports whether there may be something to record at or below p.
func mayDiffer(p snapshot.Pair) bool {
	return !p.Before.IsIdentical(p.After) && !p.Before.IsUnknown() && !p.After.IsUnknown()
}

func (c *comparison) compareNodes(p snapshot.Pair) {
	switch path, before, after := p.Path, p.Before, p.After; {
	case !mayDiffer(p):
	case after.Unsaved == types.NotScanned, after.IsDirectory() && before.Unsaved == types.NotScanned && !before.State.Exists():
		c.compareChildren(p)
	case after.Unsaved == types.Unreadable:
		if before.State.Exists() && before.IsSaved() {
			c.reportUnsaved(path, types.NoLongerSaved, after)
		}
	case before.IsDirectory() && after.IsDirectory():
		c.compareDirectories(p)
	case before.IsDirectory():
		c.removeDirectory(p)
		c.compareFiles(path, &snapshot.Node{}, after)
	case after.IsDirectory():
		c.compareFiles(path, before, &snapshot.Node{})
		if after.IsRecordedDirectory() {
			c.addStep(path, fsops.State{}, after.State)
			c.compareChildren(snapshot.Pair{Path: path, Before: &snapshot.Node{}, After: after})
		}
	default:
		c.compareFiles(path, before, after)
	}
}

func (c *comparison) compareChildren(p snapshot.Pair) {
	for child := range p.Diff {
		c.compareNodes(child)
	}
}

func (c *comparison) addStep(path string, before, after fsops.State) {
	c.steps = append(c.steps, store.Step{Path: path, Before: before, After: after})
}

func (c *comparison) compareDirectories(p snapshot.Pair) {
	before, after := p.Before, p.After
	isReplaced := before.Identity.Created != 0 && after.Identity.Created != 0 && before.Identity != after.Identity
	// A bare repository that has lost HEAD is scanned as an ordinary directory.
	isLost := isReplaced || after.Removal.IsUnusable && !before.Removal.IsUnusable || after.IsSaved()
	switch {
	case before.IsRepository() && isLost:
		c.addRepositoryStep(p.Path)
	case before.IsRepository() && after.IsRepository() && !before.Removal.IsUnusable:
		c.compareMetadata(p.Path, before, after)
	case isReplaced:
		c.reportUnsavedDirectory(p.Path, types.ReplacedUnsaved, before)
	}
	metaDiffers := before.IsSaved() && after.IsSaved() && !before.State.Equal(after.State)
	// A directory that became read-only gets its step last, so that an undo makes it writable first.
	isReadOnly := after.State.Meta.Mode&0o200 == 0
	if metaDiffers && !isReadOnly {
		c.addStep(p.Path, before.State, after.State)
	}
	c.compareChildren(p)
	if metaDiffers && isReadOnly {
		c.addStep(p.Path, before.State, after.State)
	}
}

func (c *comparison) removeDirectory(p snapshot.Pair) {
	if p.Before.IsRepository() {
		c.addRepositoryStep(p.Path)
		return
	}
	c.reportUnsavedDirectory(p.Path, types.RemovedUnsaved, p.Before)
	c.compareChildren(p)
	if p.Before.IsRecordedDirectory() {
		c.addStep(p.Path, p.Before.State, fsops.State{})
	}
}

// compareFiles compares two nodes of which neither is a directory.
func (c *comparison) compareFiles(path string, before, after *snapshot.Node) {
	if before.Unsaved == types.SpecialFile {
		before = &snapshot.Node{}
	}
	if after.Unsaved == types.SpecialFile {
		after = &snapshot.Node{}
	}
	if !before.IsSaved() && isUnchanged(before, after) {
		return
	}
	if before.LastSaved.Kind == fsops.File {
		before = &snapshot.Node{State: before.LastSaved}
	}
	switch {
	case before.IsSaved() && after.IsSaved():
		if !before.State.Equal(after.State) && !c.fillPlaceholder(before, after.State) {
			isMovedIn := c.isMovedIn(path, before, after)
			c.steps = append(c.steps, store.Step{Path: path, Before: before.State, After: after.State, MovedIn: isMovedIn})
		}
	case before.IsSaved() && before.State.Exists():
		c.reportUnsaved(path, types.NoLongerSaved, after)
	case before.IsSaved() || before.Unsaved == types.NotScanned:
	case after.State.Exists():
		c.reportUnsaved(path, types.ReplacedUnsaved, before)
	default:
		c.reportUnsaved(path, types.RemovedUnsaved, before)
	}
}

// isUnchanged reports whether an unsaved file is unchanged, as far as its metadata shows.
func isUnchanged(before, after *snapshot.Node) bool {
	size := max(after.Size, after.State.Content.Size)
	switch {
	case after.State.Kind != before.State.Kind:
		return false
	case before.Unsaved == types.AppendOnly:
		return before.Size == size
	case before.State.Content.Size > 0:
		return before.State.Content == after.State.Content || !after.IsSaved() && before.State.Content.Size == size
	}
	// The file may be saved now, under other limits. A saved item has no modification time.
	return before.Identity == after.Identity && before.Size == size && (after.IsSaved() || before.Modified == after.Modified)
}

func (c *comparison) reportUnsaved(path string, kind types.UnsavedKind, n *snapshot.Node) {
	unsaved := types.UnsavedPath{Path: path, Kind: kind, Reason: n.Unsaved, Size: n.Size}
	if kind == types.NoLongerSaved {
		unsaved.LastSaved = time.Unix(0, c.detector.startTime-1)
	}
	c.Unsaved = append(c.Unsaved, unsaved)
}

// reportUnsavedDirectory reports the directory n if it is unsaved, unless it lies in the last path that was reported.
func (c *comparison) reportUnsavedDirectory(path string, kind types.UnsavedKind, n *snapshot.Node) {
	isReported := len(c.Unsaved) > 0 && fsops.Within(path, c.Unsaved[len(c.Unsaved)-1].Path)
	if !isReported && !n.IsSaved() && n.Unsaved != types.NotScanned {
		c.reportUnsaved(path, kind, n)
	}
}
