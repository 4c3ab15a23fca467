package review

import (
	"context"
	"crypto/rand"
	"net/url"
	"slices"

	"undofs/internal/diff"
	"undofs/internal/web/view"
	"undofs/journal/types"
)

// maxLineBytes is how much of one line the page shows.
const maxLineBytes = 10_000

// part is one comparison in a file's diff. The server caches it, and the page requests its lines as they come into view.
type part struct {
	patch      types.FilePatch
	comparison *view.Comparison
}

type diffResponse struct {
	Parts []partItem `json:"parts"`
	Notes []string   `json:"notes"`
	// Comments are those whose lines Parts do not show.
	Comments []commentItem `json:"comments"`
	Disk     string        `json:"disk,omitempty"`
}

type partItem struct {
	// View is the key of the cached part.
	View     string `json:"view"`
	OldLines int    `json:"oldLines"`
	NewLines int    `json:"newLines"`
	// Hunks have no ID if only the file has a decision.
	Hunks []types.ReviewHunk `json:"hunks"`
	// ShowAll shows the lines although there are no hunks.
	ShowAll bool `json:"showAll"`
	// FoldedAs is the label of a part that starts folded.
	FoldedAs string `json:"foldedAs,omitempty"`
	// Images lists the sides, "old" and "new", that are images.
	Images []string `json:"images"`
	// Index is the position of the part's patch in the file, or -1 if its lines are not the file's own.
	Index    int           `json:"index"`
	Comments []commentItem `json:"comments"`
	// Shifts lead from the new side of the view that the request named as previous to this one.
	Shifts []diff.Edit `json:"shifts"`
}

// addPatch adds the parts that show patch. index is its position among the file's patches.
func (s *Server) addPatch(response *diffResponse, patch types.ReviewPatch, index int) {
	addPart := func(comparison *view.Comparison, item partItem) {
		item.View = rand.Text()
		item.OldLines, item.NewLines = len(comparison.Old.Lines), len(comparison.New.Lines)
		for _, edit := range comparison.Edits()[len(item.Hunks):] {
			item.Hunks = append(item.Hunks, types.ReviewHunk{Edit: edit})
		}
		s.parts.Add(item.View, part{patch.FilePatch, comparison})
		response.Parts = append(response.Parts, item)
	}
	options := view.Options{MaxLineBytes: maxLineBytes}
	comparison, notes := view.ComparePatch(patch.FilePatch, options)
	response.Notes = append(response.Notes, notes...)
	if cells := view.CompareCells(patch.FilePatch, options); cells != nil {
		addPart(cells, partItem{Index: -1})
		addPart(comparison, partItem{Index: -1, FoldedAs: "The JSON, with outputs and metadata"})
		response.Notes = append(response.Notes, "Notebook cells, by their source.")
		return
	}
	images := slices.DeleteFunc([]string{"old", "new"}, func(side string) bool {
		contentType, _ := getImage(patch.FilePatch, side)
		return contentType == ""
	})
	addPart(comparison, partItem{Index: index, Hunks: patch.Hunks, Images: images})
}

// getFileDiff returns the diff of one file of a selection.
func (s *Server) getFileDiff(ctx context.Context, query url.Values) (_ *diffResponse, err error) {
	set, isCached := s.changesets.Get(query.Get("selection"))
	if !isCached {
		if set, err = s.readChangeset(ctx, query.Get("selection")); err != nil {
			return nil, err
		}
		s.changesets.Add(query.Get("selection"), set)
	}
	f := set.byID[query.Get("file")]
	if f == nil || f.version != query.Get("version") {
		return nil, errStale
	}
	patches, err := set.readPatches(ctx, f)
	if err != nil {
		return nil, err
	}
	response := new(diffResponse)
	for index, patch := range patches {
		s.addPatch(response, patch, index)
	}
	lastPatch, lastPart := patches[len(patches)-1], &response.Parts[len(response.Parts)-1]
	for _, comment := range set.listComments(f) {
		list := &response.Comments
		if comment.Last > 0 && lastPart.Index >= 0 && s.locateComment(ctx, &comment, lastPatch) {
			list = &lastPart.Comments
		}
		*list = append(*list, s.describeComment(comment))
	}
	response.Notes = append(response.Notes, s.listFileNotes(f, response, lastPatch.FilePatch)...)
	// With these the page keeps its scroll position when lines are inserted above it.
	previous, hasPrevious := s.parts.Peek(query.Get("previous"))
	if current, isCached := s.parts.Peek(response.Parts[0].View); hasPrevious && isCached {
		response.Parts[0].Shifts = diff.Lines(previous.comparison.New.Text, current.comparison.New.Text).Edits()
	}
	return response, nil
}

// listFileNotes returns the notes on f as a whole, whose last patch is given.
func (s *Server) listFileNotes(f *file, response *diffResponse, last types.FilePatch) (notes []string) {
	hasHunks := slices.ContainsFunc(response.Parts, func(item partItem) bool { return len(item.Hunks) > 0 })
	if !hasHunks && len(response.Notes) == 0 {
		notes = append(notes, "No lines changed.")
	}
	if f.Interleaved && len(f.Changes) > 1 {
		notes = append(notes, "Someone else also changed this file in between. That is not shown, and an undo leaves it.")
	}
	if hasHunks && !last.EndOnly {
		if current, err := s.readFromDisk(last.Path); err == nil && !current.SameContent(last.After) {
			notes = append(notes, "This file has changed since. Its timeline shows how it is now.")
		}
	}
	return notes
}
