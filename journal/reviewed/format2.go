package reviewed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// format2Record is what format 2 kept of one session's work on one path. Its key is the path, a NUL and the session.
type format2Record struct {
	// Changes are those whose work on the path is kept entirely.
	Changes []uint64 `cbor:"1,keyasint,omitempty"`
	// Hunks are the results of [computeFormat2HunkIDs] for single kept hunks.
	Hunks []string `cbor:"2,keyasint,omitempty"`
}

var format2Records = store.Table[format2Record]{Bucket: store.Reviewed}

const format2Separator = "\x00"

// migrateFormat2 converts the records of the paths inside boundary to decisions, and deletes them.
// That takes the files' net diffs, which a migration of the database cannot compute.
func migrateFormat2(ctx context.Context, j *txn.Journal, boundary *fsops.Boundary) error {
	var rows []store.Row[format2Record]
	err := j.View(ctx, func(tx *store.Tx) (err error) {
		rows, err = format2Records.All(tx, "")
		return err
	})
	if err != nil {
		return txn.IgnoreNoJournal(err)
	}
	records, sessions := map[string]*format2Record{}, map[string]bool{}
	for _, row := range rows {
		if path, session, _ := strings.Cut(row.Key, format2Separator); boundary.IsVisible(path) {
			records[row.Key], sessions[session] = &row.Record, true
		}
	}
	if len(records) == 0 {
		return nil
	}
	for session := range sessions {
		// The page offered each turn, and the session.
		var grouping types.Grouping
		query := types.Query{Boundary: boundary, Session: session}
		for change, err := range history.Changes(ctx, j, query) {
			if err != nil {
				return err
			}
			grouping.Add(change)
		}
		for _, group := range slices.Backward(slices.Insert(grouping.Groups, 0, &types.Group{Session: session})) {
			if err := applyFormat2Records(ctx, j, group.Narrow(query), records); err != nil {
				return err
			}
		}
	}
	return j.UpdateExisting(ctx, func(tx *store.Tx) error {
		return format2Records.DeleteFunc(tx, func(key string, _ format2Record) bool { return records[key] != nil })
	})
}

// applyFormat2Records keeps what records match in query. A hunk's ID is used once, so a later repetition of the edit stays new.
func applyFormat2Records(ctx context.Context, j *txn.Journal, query types.Query, records map[string]*format2Record) error {
	r, err := load(ctx, j, query)
	if err != nil {
		return err
	}
	for _, fileDiff := range r.Files {
		record := records[fileDiff.Path+format2Separator+query.Session]
		if record == nil {
			continue
		}
		a, err := r.attribute(ctx, r.byDiff[fileDiff])
		if err != nil {
			return err
		}
		for _, s := range a.steps {
			if slices.Contains(record.Changes, s.Ref.ID) {
				s.setDecision(decision{All: true})
			}
		}
		for h, id := range computeFormat2HunkIDs(a.patches) {
			if index := slices.Index(record.Hunks, id); index >= 0 {
				record.Hunks = slices.Delete(record.Hunks, index, index+1)
				a.setHunksKept([]*hunk{h}, true)
			}
		}
	}
	return j.UpdateExisting(ctx, r.saveDecisions)
}

// computeFormat2HunkIDs maps each hunk to its ID in format 2: a hash of its
// lines and their two neighbors, followed by its index among the hunks with that hash.
func computeFormat2HunkIDs(patches []*patch) map[*hunk]string {
	ids, counts := map[*hunk]string{}, map[string]int{}
	join := func(lines [][]byte, start, end int) []byte {
		return bytes.Join(lines[max(start-1, 0):min(end+1, len(lines))], nil)
	}
	for _, patch := range patches {
		before, after := patch.Text()
		oldLines, newLines := slices.Collect(diff.SplitLines(before)), slices.Collect(diff.SplitLines(after))
		for _, h := range patch.hunks {
			hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00", join(oldLines, h.OldStart, h.OldEnd), join(newLines, h.NewStart, h.NewEnd)))
			digest := fmt.Sprintf("%x", hash[:8])
			ids[h] = fmt.Sprint(digest, counts[digest])
			counts[digest]++
		}
	}
	return ids
}
