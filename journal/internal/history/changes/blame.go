package changes

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/memo"
	"undofs/internal/text"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Blame returns the lines of the text file at a canonical path, each with the change that last wrote it.
// Whitespace is ignored, and a line that an undo or git restored keeps its earlier author.
func Blame(ctx context.Context, j *txn.Journal, boundary *fsops.Boundary, path string) ([]types.BlamedLine, error) {
	data, err := fsops.ReadFile(path, txn.MaxDiffable)
	if err != nil {
		return nil, err
	}
	decoded, _ := text.DecodeForDiff(data)
	if diff.IsBinary(decoded[0]) {
		return nil, fmt.Errorf("%s is not a text file", path)
	}
	return history.Read(ctx, j, func(reader *history.Reader) (lines []types.BlamedLine, _ error) {
		b := blamer{reader: reader, returns: newReturnIndex(), removed: map[removedLine][]*history.RecordedStep{}}
		for _, step := range slices.Backward(listWrites(reader, boundary, path)) {
			if err := b.applyStep(step, data); err != nil {
				return nil, err
			}
		}
		b.advance(data, nil, store.Ref{})
		var changes memo.Map[uint64, *types.Change]
		for content := range diff.SplitLines(decoded[0]) {
			var line types.BlamedLine
			author := b.authors[len(lines)]
			if line.Followed = author != nil && author.FollowedHead; author != nil && !line.Followed {
				c := changes.Get(author.Ref.ID, func() *types.Change { return reader.Change(author.Entry, types.Scope{Boundary: boundary}) })
				line = types.BlamedLine{
					Change: c.ID, Time: c.Time, Session: c.Session, Turn: c.Turn, Prompt: c.Prompt, Uncertain: c.Uncertain, Outside: c.Outside,
				}
			}
			line.Line, line.Text = len(lines)+1, strings.TrimRight(string(content), "\r\n")
			lines = append(lines, line)
		}
		return lines, nil
	})
}

// listWrites returns the writes to the file now at path, newest first, as far back as their contents are readable.
func listWrites(reader *history.Reader, boundary *fsops.Boundary, path string) (writes []*history.RecordedStep) {
	for step := range reader.FileHistory(path) {
		if step.Before.SameContent(step.After) {
			continue
		}
		isReadable := !NewDelta(step).isLarge() && !step.Dropped && (step.After.Kind == fsops.File || !step.After.Exists())
		if !isReadable || !boundary.IsVisible(step.Path) {
			break
		}
		writes = append(writes, step)
	}
	return writes
}

// blamer replays the versions of a file, oldest first. The author of a line that no recorded step wrote is nil.
type blamer struct {
	reader  *history.Reader
	data    []byte
	text    []byte // data without whitespace other than one LF after each line
	authors []*history.RecordedStep
	// run has the steps so far, without those that a later one has cancelled by returning to an earlier version.
	run     Run
	returns returnIndex
	// removed has a stack of authors for the lines that a later step may restore.
	removed map[removedLine][]*history.RecordedStep
}

type removedLine struct {
	text    string
	remover store.Ref // from getRemoverKey
}

// getRemoverKey returns ref, or the zero Ref for all the steps that may be part of a stash or a checkout.
func (b *blamer) getRemoverKey(ref store.Ref) store.Ref {
	if entry := b.reader.Entry(ref.ID); entry != nil && mayRestoreLines(entry) {
		return store.Ref{}
	}
	return ref
}

// applyStep advances to the versions before and after step. An append to a large file saves only
// its end, so the start is taken from the previous version or, failing that, from current.
func (b *blamer) applyStep(step *history.RecordedStep, current []byte) error {
	start := b.data
	if int64(len(start)) < step.Offset {
		start = current
	}
	start = start[:min(step.Offset, int64(len(start)))]
	sources := append([]store.Ref{step.Ref}, step.Reverts...)
	if from := b.returns.findReturn(b.run, step); from >= 0 {
		sources = append(sources, b.run[from].Ref)
		b.run = b.run[:from]
	} else {
		b.run = append(b.run, step)
	}
	for i, ref := range sources {
		sources[i] = b.getRemoverKey(ref)
	}
	before, after, err := NewDelta(step).ReadSides(b.reader.ReadContent)
	b.advance(slices.Concat(start, before), nil, store.Ref{})
	b.advance(slices.Concat(start, after), step, sources...)
	return err
}

// advance makes data, which step wrote, the current version. sources are the keys of step and of the steps whose lines it may restore.
func (b *blamer) advance(data []byte, step *history.RecordedStep, sources ...store.Ref) {
	if bytes.Equal(data, b.data) {
		return
	}
	stripped := removeWhitespace(data)
	oldLines, newLines := bytes.Split(b.text, []byte("\n")), bytes.Split(stripped, []byte("\n"))
	edits := diff.Lines(b.text, stripped).Edits()
	var authors []*history.RecordedStep
	next := 0
	for _, edit := range edits {
		authors = append(authors, b.authors[next:edit.OldStart]...)
		next = edit.OldEnd
		for _, line := range newLines[edit.NewStart:edit.NewEnd] {
			authors = append(authors, b.popAuthor(string(line), sources, step))
		}
	}
	for _, edit := range slices.Backward(edits) { // so that equal lines are popped in order
		for i := edit.OldEnd - 1; i >= edit.OldStart; i-- {
			key := removedLine{string(oldLines[i]), sources[0]}
			b.removed[key] = append(b.removed[key], b.authors[i])
		}
	}
	b.data = data
	b.text = stripped
	b.authors = append(authors, b.authors[next:]...)
}

// popAuthor returns the author of a line with text that one of sources removed, or else writer.
func (b *blamer) popAuthor(text string, sources []store.Ref, writer *history.RecordedStep) *history.RecordedStep {
	for _, source := range sources {
		if stack := b.removed[removedLine{text, source}]; len(stack) > 0 {
			b.removed[removedLine{text, source}] = stack[:len(stack)-1]
			return stack[len(stack)-1]
		}
	}
	return writer
}

func removeWhitespace(data []byte) (stripped []byte) {
	decoded, _ := text.DecodeForDiff(data)
	for line := range diff.SplitLines(decoded[0]) {
		for field := range bytes.FieldsSeq(line) {
			stripped = append(stripped, field...)
		}
		stripped = append(stripped, '\n')
	}
	return stripped
}
