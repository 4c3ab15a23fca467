package reviewed

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// decision is the kept part of one step.
type decision struct {
	All bool `cbor:"1,keyasint,omitzero"`
	// Lines are the numbers of the kept lines, sorted, as [line.number] defines them.
	Lines []int `cbor:"2,keyasint,omitempty"`
}

func (d decision) isEmpty() bool { return !d.All && len(d.Lines) == 0 }

var decisions = store.Table[decision]{Bucket: store.Decisions}

// FindOldestDecision returns the ID of the oldest change of which anything is kept, or 0.
func FindOldestDecision(ctx context.Context, j *txn.Journal, boundary *fsops.Boundary) (id uint64, err error) {
	if err := migrateFormat2(ctx, j, boundary); err != nil {
		return 0, err
	}
	err = j.View(ctx, func(tx *store.Tx) error {
		rows, err := decisions.All(tx, "")
		if len(rows) > 0 {
			id = binary.BigEndian.Uint64([]byte(rows[0].Key))
		}
		return err
	})
	return id, txn.IgnoreNoJournal(err)
}

// SetKept marks targets or, with none, the whole review as kept, or as new again. It changes no file, and is not a change.
//
// Once all that a file or the review shows is kept, so is the rest of its work: a move, or
// edits that cancel out. Otherwise a narrower selection would show that work as new.
func (r *Review) SetKept(ctx context.Context, targets []types.ReviewTarget, isKept bool) error {
	for f, hunkIDs := range r.groupTargets(targets) {
		if hunkIDs == nil {
			f.setKept(isKept)
			continue
		}
		a, hunks, err := r.findHunks(ctx, f, hunkIDs)
		if err != nil {
			return err
		}
		a.setHunksKept(hunks, isKept)
	}
	isPending := false
	for i := 0; isKept && !isPending && i < len(r.Files); i++ {
		state, err := r.GetState(ctx, r.Files[i])
		if err != nil {
			return err
		}
		isPending = state.IsPending()
	}
	if len(targets) == 0 || isKept && !isPending {
		for _, f := range r.files {
			f.setKept(isKept)
		}
	}
	return r.journal.UpdateExisting(ctx, r.saveDecisions)
}

func (f *file) setKept(isKept bool) {
	for _, s := range f.steps {
		s.setDecision(decision{All: isKept})
	}
}

func (a *attribution) setHunksKept(hunks []*hunk, isKept bool) {
	isSelected := map[*line]bool{}
	for _, h := range hunks {
		for _, l := range h.lines {
			isSelected[l] = !l.isUndone
		}
	}
	for s, edits := range a.edits {
		var kept []int
		all := listLines(edits)
		for _, l := range all {
			if isSelected[l] && isKept || !isSelected[l] && l.isKept() {
				kept = append(kept, l.number)
			}
		}
		slices.Sort(kept)
		if len(kept) == len(all) {
			s.setDecision(decision{All: true})
		} else {
			s.setDecision(decision{Lines: kept})
		}
	}
	if isKept && !slices.ContainsFunc(a.hunks, func(h *hunk) bool { return getState(h.lines).IsPending() }) {
		a.setKept(true)
	}
}

func (s *step) setDecision(d decision) {
	if !s.isUndo && (d.All != s.decision.All || !slices.Equal(d.Lines, s.decision.Lines)) {
		s.decision, s.isDirty = d, true
	}
}

func (r *Review) saveDecisions(tx *store.Tx) (err error) {
	for _, s := range r.listSteps() {
		if s.isDirty && s.decision.isEmpty() {
			err = errors.Join(err, decisions.Delete(tx, s.getKey()))
		} else if s.isDirty {
			err = errors.Join(err, decisions.Put(tx, s.getKey(), s.decision))
		}
	}
	return err
}

func (r *Review) loadDecisions(tx *store.Tx) error {
	for _, s := range r.listSteps() {
		stored, err := decisions.Get(tx, s.getKey())
		if err != nil {
			return err
		}
		if stored != nil {
			s.decision = *stored
		}
	}
	return nil
}
