package capture

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/snapshot/detect"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/internal/txn/worktree"
	"undofs/journal/types"
)

// outsideTool is the tool of an entry that no call made.
const outsideTool = "scan"

// maxAppended bounds [Call.Appended].
const maxAppended = 32

// record commits an entry for each group of differences, and the calls' new states.
func (s *scan) record(tx *store.Tx, found *detect.Result) error {
	if tx.ReadOnly() && s.readDirs != nil {
		return nil
	}
	candidates, err := s.loadCandidates(tx)
	if err != nil {
		return err
	}
	closesOpenCall := slices.ContainsFunc(candidates, func(c *candidate) bool { return s.isClosing(c.Call) && c.isOpen() && !c.isUnopened })
	s.result = types.ScanResult{Unknown: s.closing != nil && !closesOpenCall, Unsaved: found.Unsaved, Unsavable: found.Unsavable}
	refs, err := worktree.DetectRefChanges(s.ctx, tx, found.HeadStates)
	if err != nil {
		return err
	}
	for _, path := range found.Unscanned { // outer before inner
		if slices.Contains(candidates, s.unopened) && s.unopened.overlaps(path) && fsops.FindContaining(s.result.Unprotected, path) == "" {
			s.result.Unprotected = append(s.result.Unprotected, path)
		}
	}
	groups := attribute(slices.Concat(found.Steps, listUnsavedSteps(found, candidates), refs.Steps), found, candidates)
	saveState := func(lastID uint64) error {
		return cmp.Or(found.SaveSnapshots(tx, lastID), refs.Save(tx), s.saveCalls(tx, candidates, found.Clock, lastID))
	}
	if len(groups) == 0 {
		if err := saveState(tx.LastID()); err != nil || !tx.IsDirty() {
			return err
		}
		return tx.Commit()
	}
	for i, g := range groups {
		id, isLast := tx.LastID()+1, i == len(groups)-1
		job := s.newJob(g, found, isLast)
		err := s.addChange(tx, g, id)
		if isLast && err == nil {
			err = saveState(id)
		}
		if err != nil {
			return err
		}
		if s.journal.CommitIn(tx, job); job.Err != nil {
			return job.Err
		}
	}
	return nil
}

// newJob returns the job that commits g. The notes about unsaved paths go with the scan's last entry.
func (s *scan) newJob(g *group, found *detect.Result, isLast bool) *txn.Job {
	author := &Call{Session: types.OutsideSession, Tool: outsideTool}
	if g.author != nil {
		author = g.author.Call
	}
	job := &txn.Job{Context: s.ctx}
	job.Origin = types.Origin{Session: author.Session, Client: author.Client, Tool: author.Tool, Command: author.Command, Turn: author.Turn}
	job.Build = func(builder *plan.Builder) error {
		builder.Record(g.steps...)
		for _, path := range found.Unsaved {
			if isLast {
				builder.AddNotice("%s.", path)
			}
		}
		return nil
	}
	job.Annotate = func(entry *store.Entry) {
		entry.Scanned, entry.Outside, entry.Uncertain = true, g.author == nil, g.uncertain
		if len(g.rivals) > 0 {
			entry.Overlapped = g.rivals[0].Session
		}
		entry.Project, entry.Background = author.Project, author.Background
		entry.Heads = slices.DeleteFunc(slices.Clone(found.Heads), func(head types.Head) bool {
			return !slices.ContainsFunc(g.steps, func(step store.Step) bool { return fsops.Within(step.Path, head.Root) })
		})
	}
	return job
}

// addChange notes the entry id, which g is about to become, in the result and in the calls that it concerns.
func (s *scan) addChange(tx *store.Tx, g *group, id uint64) error {
	s.result.Changes = append(s.result.Changes, id)
	author := g.author
	if author == nil {
		return nil
	}
	if !author.Background {
		author.Changes = append(author.Changes, id)
	}
	for _, step := range g.steps {
		if author.Background && isGrowth(step) && !slices.Contains(author.Appended, step.Path) {
			author.Appended = append(author.Appended[max(0, len(author.Appended)+1-maxAppended):], step.Path)
		}
	}
	if author.outcome == returns {
		s.result.ID = id
		s.result.PathCount += len(g.steps)
	}
	return g.addClaims(tx, id)
}

// saveCalls stores the effect of the event on the calls. clock is [fsops.FileClock] at the scan, and lastID is its last entry.
func (s *scan) saveCalls(tx *store.Tx, candidates []*candidate, clock int64, lastID uint64) error {
	for _, c := range candidates {
		if c.outcome == continues {
			continue
		}
		if err := cmp.Or(c.resolveClaims(tx, candidates), s.recordCommand(tx, c, lastID)); err != nil {
			return err
		}
		if s.isClosing(c.Call) {
			s.result.OwnChanges = c.Changes
		}
	}
	for _, c := range candidates {
		if err := s.advanceCall(tx, c); err != nil {
			return err
		}
	}
	if s.opening == nil {
		return turns.SetAfter(tx, s.openedTurn, lastID)
	}
	call, err := s.opening.newCall(tx, s.journal, s.roots)
	if err != nil {
		return err
	}
	call.Clock = clock
	return call.save(tx)
}

// recordCommand stores the command of a call that has just ended or returned, if it changed no file.
func (s *scan) recordCommand(tx *store.Tx, c *candidate, lastID uint64) error {
	isReopened := s.opening != nil && s.opening.Call == c.Name
	if c.Command == "" || len(c.Changes) > 0 || c.Background || c.outcome == denied || isReopened {
		return nil
	}
	return turns.AddCommand(tx, turns.Command{
		Time: s.journal.Now().UnixNano(), After: lastID, Session: c.Session, Client: c.Client, Tool: c.Tool, Turn: c.Turn,
		Project: c.Project, Command: c.Command, Unconfirmed: c.outcome != returns,
	})
}

// advanceCall stores or deletes the record of c, if the scan changes its state.
func (s *scan) advanceCall(tx *store.Tx, c *candidate) error {
	next := *c.Call
	switch hasClosed := c.outcome == returns && s.isClosing(c.Call); {
	case hasClosed && s.callResult.Background && len(c.Roots) > 0:
		next.Background, next.Expired, next.Changes = true, false, nil
	case hasClosed && c.FileTool && c.Turn != 0: // its grace period begins
		next.EndTime, next.Expired = s.journal.Now().UnixNano(), false
	case hasClosed: // the record only absorbs a duplicate closing event
		next = Call{Name: c.Name, StartTime: c.StartTime, EndTime: s.journal.Now().UnixNano()}
	case c.outcome != continues, c.isOverdue && !c.isOpen() && (len(c.Roots) == 0 || s.isSelected(c.Call)):
		return callTable.Delete(tx, c.Name)
	case s.isSelected(c.Call) && s.endsGracePeriod(c.Call):
		next = Call{Name: c.Name, StartTime: c.StartTime, EndTime: c.EndTime}
	case s.isSelected(c.Call) && c.isOverdue:
		next.Expired = true
	default:
		return nil
	}
	return next.save(tx)
}
