package review

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

type versionList struct {
	Versions []versionItem `json:"versions"`
	More     bool          `json:"more"`
	Disk     string        `json:"disk"`
}

// versionItem is a file as a change found or left it, as a scan saved it, or as it is on disk.
type versionItem struct {
	// At and Previous are the encoded revisions of this version and of the one before it, if there is one.
	At       string    `json:"at"`
	Previous string    `json:"previous"`
	Title    string    `json:"title"`
	Time     time.Time `json:"time,omitzero"`
	// Label says what happened, unless that is an ordinary edit.
	Label   string `json:"label"`
	Author  string `json:"author"`
	Status  string `json:"status"`
	Outside bool   `json:"outside"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// diskRevision stands for the file as it is now, where a revision is expected.
const diskRevision = "now"

func encodeRevision(revision types.Revision) string {
	return fmt.Sprint(revision.ID, " ", revision.Before, " ", revision.Time.UTC().Format(time.RFC3339Nano))
}

func parseRevision(text string) (revision types.Revision, err error) {
	var timeText []byte
	if _, err := fmt.Sscan(text, &revision.ID, &revision.Before, &timeText); err != nil || revision.Time.UnmarshalText(timeText) != nil {
		return revision, fmt.Errorf("invalid revision %q: expected ID BEFORE TIME", text)
	}
	return revision, nil
}

// timeline collects the versions of a file, oldest first.
type timeline struct {
	versions []versionItem
	last     fsops.State
}

func (t *timeline) add(version versionItem, state fsops.State) {
	if len(t.versions) > 0 {
		version.Previous = t.versions[len(t.versions)-1].At
	}
	if !state.Exists() && t.last.Exists() {
		version.Label = cmp.Or(version.Label, "deleted")
	}
	t.versions, t.last = append(t.versions, version), state
}

// addIfDifferent adds a version that no change made, unless it repeats the last one.
func (t *timeline) addIfDifferent(version versionItem, state fsops.State) {
	if !state.SameContent(t.last) {
		version.Outside = len(t.versions) > 0
		t.add(version, state)
	}
}

// getTimeline lists the newest versions of a file.
func (s *Server) getTimeline(ctx context.Context, query url.Values) (*versionList, error) {
	path, err := s.parsePath(query.Get("path"))
	if err != nil {
		return nil, err
	}
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit < 1 {
		return nil, fmt.Errorf("invalid limit %q: expected a positive number", query.Get("limit"))
	}
	list := &versionList{Disk: getFingerprint(path)}
	changes, err := s.Journal.History(ctx, types.Query{Boundary: s.scope.Boundary, Paths: []string{path}, Limit: limit + 1})
	if err != nil {
		return nil, err
	}
	saved, err := s.Journal.ListSavedVersions(ctx, path)
	if err != nil {
		return nil, err
	}
	var t timeline
	addSavedBefore := func(id uint64) {
		for ; len(saved) > 0 && saved[0].ID < id; saved = saved[1:] {
			t.addIfDifferent(versionItem{At: encodeRevision(saved[0].Revision), Title: "Saved by a scan", Time: saved[0].Time}, saved[0].State)
		}
	}
	for _, change := range slices.Backward(changes) {
		addSavedBefore(change.ID)
		if len(change.Files) > 0 {
			s.addChange(ctx, &t, path, change)
		}
	}
	addSavedBefore(math.MaxUint64)
	if current, err := s.readFromDisk(path); err == nil {
		t.addIfDifferent(versionItem{At: diskRevision, Title: "On disk now", Status: "not saved yet"}, current.State)
	}
	slices.Reverse(t.versions)
	list.Versions, list.More = t.versions[:min(len(t.versions), limit)], len(t.versions) > limit
	return list, nil
}

// addChange adds the version that change left, and the one that it found if that is not listed yet.
func (s *Server) addChange(ctx context.Context, t *timeline, path string, change *types.Change) {
	first, last := change.Files[0], change.Files[len(change.Files)-1]
	found := versionItem{At: encodeRevision(types.Revision{ID: change.ID, Before: true}), Title: "Before the first recorded change"}
	if len(t.versions) == 0 {
		t.add(found, first.Before)
	} else if first.From == "" && first.Offset == 0 {
		found.Title = "An outside edit"
		t.addIfDifferent(found, first.Before)
	}
	version := versionItem{
		At: encodeRevision(types.Revision{ID: change.ID}), Time: change.Time, Outside: change.Outside,
		Title: "An outside edit", Author: fmt.Sprint("#", change.ID),
	}
	if !change.Outside {
		version.Title, version.Status = formatTitle(change), message.EscapeLine(message.FormatStatus(change))
		version.Author += " " + message.EscapeLine(change.Client)
	}
	for _, file := range change.Files {
		version.Added += file.Added
		version.Removed += file.Removed
	}
	switch {
	case last.Followed:
		version.Label = "git checkout"
		version.Status = message.EscapeLine(message.FormatFollowed(change))
	case first.From != "" || last.From != "":
		version.Label = "renamed"
		version.Status = s.formatPath(cmp.Or(first.From, first.Path)) + " → " + s.formatPath(last.Path)
	case last.Action == types.Created:
		version.Label = "created"
	}
	state := last.After
	if last.From != "" || last.Offset > 0 { // such a step does not have the whole contents
		if result, err := s.readVersion(ctx, path, version.At); err == nil {
			state = result.State
		}
	}
	t.add(version, state)
}

// getVersion shows one version of a file in a mode: what changed in it, how it differs from the disk, or all of it.
func (s *Server) getVersion(ctx context.Context, query url.Values) (*diffResponse, error) {
	path, err := s.parsePath(query.Get("path"))
	if err != nil {
		return nil, err
	}
	response := &diffResponse{Disk: getFingerprint(path)}
	from, to, mode := query.Get("at"), query.Get("at"), query.Get("mode")
	switch mode {
	case "change":
		if revision, err := parseRevision(to); err == nil && revision.IsChange() && !revision.Before {
			return response, s.addChangePatches(ctx, response, path, revision.ID)
		}
		from = cmp.Or(query.Get("previous"), from)
	case "now":
		to = diskRevision
	case "whole":
	default:
		return nil, fmt.Errorf("invalid mode %q: expected change, now or whole", mode)
	}
	before, err := s.readVersion(ctx, path, from)
	if err != nil {
		return nil, err
	}
	after, err := s.readVersion(ctx, path, to)
	if err != nil {
		return nil, err
	}
	patch := types.FilePatch{OldPath: path, Path: path, Before: before.State, After: after.State, Old: before.data, New: after.data}
	s.addPatch(response, types.ReviewPatch{FilePatch: patch}, 0)
	response.Parts[0].ShowAll = mode != "now" && from == to
	if note := describeComparison(mode, before, after); note != "" {
		response.Notes = append(response.Notes, note)
	}
	return response, nil
}

// addChangePatches adds the diff that the change id recorded for path. Unlike
// a comparison of two versions, it has a change of mode and an append to a file of any size.
func (s *Server) addChangePatches(ctx context.Context, response *diffResponse, path string, id uint64) error {
	change, err := s.Journal.Change(ctx, types.Scope{Boundary: s.scope.Boundary, Paths: []string{path}}, id)
	if err != nil {
		return err
	}
	for patch, err := range s.Journal.DiffOf(change).Patches(ctx) {
		if err != nil {
			return err
		}
		if patch.OldPath != patch.Path {
			response.Notes = append(response.Notes, fmt.Sprintf("Moved from %s to %s.", s.formatPath(patch.OldPath), s.formatPath(patch.Path)))
		}
		if patch.Path == path {
			s.addPatch(response, types.ReviewPatch{FilePatch: patch}, len(response.Parts))
		}
	}
	return nil
}

func describeComparison(mode string, before, after content) string {
	switch {
	case mode == "now" && before.SameContent(after.State):
		return "The file is now as it was then."
	case mode == "now" && before.Kind == fsops.Absent, mode != "now" && after.Kind == fsops.Absent:
		return "The file did not exist then."
	case after.Kind == fsops.Absent:
		return "The file does not exist now."
	case mode == "now":
		return "From this version (−) to the file as it is now (+)."
	case after.Kind == fsops.File && len(after.data) == 0:
		return "The file was empty."
	}
	return ""
}
