package txn

import (
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/parallel"
	"undofs/internal/progress"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/action"
	"undofs/journal/internal/txn/plan"
)

// saver stores the contents of one commit.
type saver struct{ *action.Workspace }

// saveAndCount stores the contents and counts the changed lines, concurrently for a large commit.
func (w saver) saveAndCount(entries []*store.Entry, batches [][]store.Step) error {
	var steps []*store.Step
	var size int64
	lists := slices.Clone(batches)
	for _, entry := range entries {
		lists = append(lists, entry.Steps)
		for i := range entry.Steps {
			steps = append(steps, &entry.Steps[i])
			size += entry.Steps[i].After.Content.Size
		}
	}
	workers := 1
	if size > 64<<10 {
		workers = parallel.CPU()
	}
	unsaved := w.listUnsaved(lists)
	return parallel.Each(1+len(steps), workers, func(i int) error {
		if i == 0 {
			return w.save(unsaved)
		}
		return CountLines(steps[i-1], w.Read)
	})
}

// unsavedFile is a content that the journal may lack, with one of the paths that have it.
type unsavedFile struct {
	content fsops.Content
	body    *plan.Body
	path    string
	base    fsops.Content // what that path held before
}

func (w saver) listUnsaved(lists [][]store.Step) (files []unsavedFile) {
	seen := map[fsops.Hash]bool{}
	for _, steps := range lists {
		for _, step := range steps {
			for _, content := range step.Contents() {
				if body := w.Bodies.Unsaved(content); body != nil && !seen[content.Hash] {
					seen[content.Hash] = true
					files = append(files, unsavedFile{content, body, step.Path, step.Before.Content})
				}
			}
		}
	}
	return files
}

func (w saver) save(files []unsavedFile) error {
	var blobs []store.Blob
	for _, file := range files {
		if blob := w.findBlob(file.content); blob != nil {
			blob.Base = w.findBlob(file.base)
			blobs = append(blobs, *blob)
		} else if err := w.saveStream(file); err != nil {
			return err
		}
	}
	return w.Tx.Put(blobs...)
}

// findBlob returns nil for a content that is not in memory.
func (w saver) findBlob(content fsops.Content) *store.Blob {
	if data, found := w.Bodies.InMemory(content); found {
		return &store.Blob{Content: content, Data: data}
	}
	return nil
}

func (w saver) saveStream(file unsavedFile) error {
	reader, err := file.body.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	saved, err := w.Tx.PutStream(progress.Reader(w.Context, reader), file.content.Size)
	if err == nil && saved != file.content {
		return plan.NewConcurrentModificationError(file.path)
	}
	return err
}

// MaxDiffable is the largest file whose lines are compared.
const MaxDiffable = 32 << 20

func isText(content fsops.Content) bool { return content.Size == 0 || content.Lines > 0 }

// EstimateLineCounts returns the fewest added and removed lines that can turn before into after, from their
// line counts alone. It is exact for a creation, a deletion, an append and a truncation.
func EstimateLineCounts(before, after fsops.Content) (added, removed int) {
	switch {
	case before == after || !isText(before) || !isText(after):
		return 0, 0
	case before.Lines == after.Lines:
		return 1, 1
	}
	return max(after.Lines-before.Lines, 0), max(before.Lines-after.Lines, 0)
}

// CountLines sets a step's added and removed lines, unless it has them already.
func CountLines(step *store.Step, read func(fsops.Content) ([]byte, error)) error {
	before, after := step.Before.Content, step.After.Content
	if before == after || !isText(before) || !isText(after) || step.Added+step.Removed > 0 {
		return nil
	}
	step.Added, step.Removed = EstimateLineCounts(before, after)
	// A content counts only LFs, so its one line may be many that end in CR.
	counted := min(before.Size, after.Size) == 0 && before.Lines+after.Lines > 1
	if counted || max(before.Size, after.Size) > MaxDiffable {
		return nil
	}
	old, err := read(before)
	if err != nil {
		return err
	}
	current, err := read(after)
	step.Added, step.Removed = diff.CountChanges(old, current)
	return err
}
