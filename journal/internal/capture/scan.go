package capture

import (
	"cmp"
	"context"
	"slices"
	"time"

	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/detect"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// firstScanTimeout is how long an agent's event waits for another process's first scan of a tree, in addition to
// the wait for deferred events. Their sum must leave the hook time to reply.
const firstScanTimeout = 15 * time.Second

// scan is one run of package detect, and the event that caused it. detect calls
// selectTargets before it reads the disk, and record, with the lock held, afterwards.
type scan struct {
	// roots are scanned in addition to those of the selected calls, and project is the directory that they belong to.
	roots   []snapshot.Root
	project string
	// readDirs are the directories whose history is about to be read. An empty string stands for all.
	readDirs []string
	// agent, if set, sent the event. That ends the grace period of its file tools.
	agent  *types.Agent
	ending ending
	// opening or closing is the call that the event opens or closes, if any.
	opening, closing *Request
	callResult       types.CallResult
	// openedTurn is the turn that the event has opened, or 0.
	openedTurn uint64

	// The remaining fields are set by run.

	ctx     context.Context
	journal *txn.Journal
	// selected has, by name, the StartTime of each call whose roots are scanned. Only those calls can end or expire.
	selected map[string]int64
	// unopened stands for the closing call, if that has no record.
	unopened *candidate
	result   types.ScanResult
}

// ending is what an event does to the open calls. The zero value ends none.
type ending struct {
	matches func(*Call) bool
	// A matching foreground call has the outcome ifAsked if it asked for permission, and otherwise ifUnasked.
	ifUnasked, ifAsked outcome
}

func (s *scan) run(ctx context.Context, j *txn.Journal) (types.ScanResult, error) {
	s.ctx, s.journal = ctx, j
	if s.opening != nil || len(s.roots) > 0 || s.closing != nil && s.closing.hasLocation() {
		if err := j.Create(ctx); err != nil {
			return s.result, err
		}
	}
	request := detect.Request{Select: s.selectTargets, Record: s.record}
	if s.opening != nil {
		request.Destroyed = s.opening.listDestroyed()
	}
	if s.agent != nil && (s.opening == nil || s.opening.PID == 0) {
		request.FirstScanTimeout = firstScanTimeout
	}
	err := detect.Run(ctx, j, request)
	return s.result, err
}

// selectTargets returns what to scan. It runs again if detect retries.
func (s *scan) selectTargets(tx *store.Tx) (selection detect.Selection, err error) {
	if tx.ReadOnly() && s.readDirs != nil {
		return selection, nil // a read-only copy is shown as it is
	}
	calls, err := s.followRenames(tx)
	if err != nil {
		return selection, err
	}
	if err := s.prepareUnopened(tx, calls); err != nil {
		return selection, err
	}
	firstRoots, err := s.findFirstScanRoots(tx)
	selection = detect.Selection{Roots: append(s.selectRoots(calls), firstRoots...), Since: map[string]int64{}}
	for _, root := range selection.Roots {
		selection.Since[root.Path] = 0
	}
	for _, call := range calls {
		for _, root := range call.Roots {
			if since, isScanned := selection.Since[root.Path]; isScanned && call.isOpen() {
				selection.Roots, selection.Since[root.Path] = append(selection.Roots, root), max(since, call.Clock)
				if call.Command != "" && !slices.Contains(selection.Commands, call.Command) {
					selection.Commands = append(selection.Commands, call.Command)
				}
			}
		}
	}
	return selection, err
}

// findFirstScanRoots returns the tree of an opening command, if no scan has covered it and no prompt has started one.
// The tree is then saved even if the parser has wrongly classified the command as read-only or explicit.
func (s *scan) findFirstScanRoots(tx *store.Tx) ([]snapshot.Root, error) {
	if s.opening == nil || s.agent == nil || len(s.opening.Files) > 0 || s.project == "" {
		return nil, nil
	}
	if location, err := turns.Locate(tx, *s.agent); location.Turn != 0 || err != nil {
		return nil, err
	}
	root := projects.FindRoot(s.project)
	if last, err := snapshot.FindLast(tx, root, snapshot.Latest); last != nil || err != nil {
		return nil, err
	}
	return []snapshot.Root{{Path: root}}, nil
}

// selectRoots sets s.selected, and returns the roots to scan.
func (s *scan) selectRoots(calls []*Call) []snapshot.Root {
	roots := slices.Clone(s.roots)
	if s.unopened != nil {
		roots = append(roots, s.unopened.Roots...)
	}
	s.selected = map[string]int64{}
	selectCalls := func(isSelected func(*Call) bool) {
		for _, call := range calls {
			if isSelected(call) {
				s.selected[call.Name] = call.StartTime
				roots = append(roots, call.Roots...)
			}
		}
	}
	selectCalls(func(call *Call) bool {
		isRead := slices.ContainsFunc(s.readDirs, func(dir string) bool { return dir == "" && len(call.Roots) > 0 || call.overlaps(dir) })
		return isRead && !call.Expired || s.endsGracePeriod(call) || s.endsCall(call)
	})
	// A scan of named paths stays small, so only that of a tree ends a call whose process has exited.
	selectCalls(func(call *Call) bool { return call.isOpen() && call.hasExited() && call.overlapsTree(roots) })
	return roots
}

// overlapsTree reports whether the call overlaps one of the roots that is a whole tree.
func (c *Call) overlapsTree(roots []snapshot.Root) bool {
	return slices.ContainsFunc(roots, func(root snapshot.Root) bool { return root.Kind == snapshot.Tree && c.overlaps(root.Path) })
}

// endsGracePeriod reports whether call is a file tool in its grace period, and the event is the next one of its agent.
func (s *scan) endsGracePeriod(call *Call) bool {
	return !call.isOpen() && len(call.Roots) > 0 && s.agent != nil && call.isFrom(*s.agent) && !s.isClosing(call)
}

// endsCall reports whether the event ends call, or moves it to the background.
func (s *scan) endsCall(call *Call) bool {
	return call.isOpen() && s.ending.matches != nil && s.ending.matches(call)
}

func (s *scan) isClosing(call *Call) bool { return s.closing != nil && s.closing.Call == call.Name }

// followRenames detects whether a project that is about to be scanned or read has been renamed, and returns the calls after that.
func (s *scan) followRenames(tx *store.Tx) ([]*Call, error) {
	calls, err := ListCalls(tx)
	tracker := s.journal.NewTracker(tx)
	for _, dir := range s.readDirs {
		err = cmp.Or(err, tracker.DetectRenames(dir))
	}
	roots := append(s.selectRoots(calls), snapshot.Root{Path: s.project})
	roots = slices.DeleteFunc(roots, func(root snapshot.Root) bool { return root.Kind != snapshot.Tree || root.Path == "" })
	for _, root := range snapshot.DeduplicateRoots(roots) {
		err = cmp.Or(err, tracker.Register(root.Path))
	}
	if err != nil {
		return nil, err
	}
	if err := tx.CommitAsync(); err != nil {
		return nil, err
	}
	return ListCalls(tx)
}

// prepareUnopened sets s.unopened if the closing call has no record, because its opening hook failed or never ran.
// The call can have written whatever changed in its trees since the prompt.
func (s *scan) prepareUnopened(tx *store.Tx, calls []*Call) error {
	s.unopened = nil
	if s.closing == nil || !s.closing.hasLocation() || slices.ContainsFunc(calls, s.isClosing) {
		return nil
	}
	request := s.closing
	s.unopened = &candidate{Call: new(Call), outcome: returns, isUnopened: true}
	if request.Agent != nil {
		location, err := turns.Locate(tx, *request.Agent)
		if err != nil {
			return err
		}
		turn, err := turns.Get(tx, location.Turn)
		if err != nil {
			return err
		}
		if turn != nil {
			s.unopened.runStart = s.toDiskTime(time.Unix(0, turn.Time).Add(-eventLatency))
		}
		request.Project = cmp.Or(request.Project, location.Project)
	}
	request.Project = cmp.Or(request.Project, request.Cwd)
	if len(request.Files) > 0 {
		s.unopened.Roots = snapshot.FileRoots(request.Files)
	} else if request.Effects.Class != types.ReadOnlyCall {
		// A glob that is expanded after the command has run misses the files that it removed.
		s.unopened.Roots = append(snapshot.NamedRoots(s.journal, request.Project, request.Effects.Targets), request.findWorkingRoots()...)
	}
	return nil
}

// toDiskTime converts a time on the journal's clock to the system's, which file systems use.
func (s *scan) toDiskTime(t time.Time) int64 {
	return t.Add(time.Since(s.journal.Now().Round(0))).UnixNano()
}

// loadCandidates returns all the stored calls as candidates, and s.unopened unless another hook has recorded that meanwhile.
func (s *scan) loadCandidates(tx *store.Tx) (candidates []*candidate, err error) {
	calls, err := ListCalls(tx)
	if err != nil {
		return nil, err
	}
	for _, call := range calls {
		c := &candidate{Call: call}
		switch {
		case !s.isSelected(call) || !call.isOpen():
		case s.endsCall(call) && !call.Background && call.AskedPermission:
			c.outcome = s.ending.ifAsked
		case s.endsCall(call) && !call.Background:
			c.outcome = s.ending.ifUnasked
		case s.endsCall(call) || call.hasExited():
			c.outcome = abandoned
		}
		candidates = append(candidates, c)
	}
	if s.unopened != nil && !slices.ContainsFunc(calls, s.isClosing) {
		if s.unopened.Call, err = s.closing.newCall(tx, s.journal, s.unopened.Roots); err != nil {
			return nil, err
		}
		candidates = append(candidates, s.unopened)
	}
	for _, c := range candidates {
		s.setRunBounds(c)
	}
	return candidates, nil
}

// isSelected is false for a call that was opened or replaced during the scan.
func (s *scan) isSelected(call *Call) bool {
	startTime, found := s.selected[call.Name]
	return found && startTime == call.StartTime
}

// setRunBounds sets runStart, runEnd and isOverdue of c.
func (s *scan) setRunBounds(c *candidate) {
	if c.outcome != returns {
		c.runEnd = s.toDiskTime(c.getDeadline())
		c.isOverdue = c.getDeadline().Before(s.journal.Now())
	}
	if c.outcome == returns && s.callResult.Duration > 0 {
		c.runStart = max(c.runStart, s.callResult.EndTime.Add(-s.callResult.Duration-eventLatency).UnixNano())
	}
	// After an early reply, others may write before the scan is done.
	if s.agent != nil && !s.agent.RepliedAt.IsZero() && (c.outcome == returns || s.endsGracePeriod(c.Call)) {
		repliedAt := s.agent.RepliedAt.UnixNano()
		c.runEnd = min(cmp.Or(c.runEnd, repliedAt), repliedAt)
	}
}

// hasLocation reports whether the request has a directory or files.
func (r *Request) hasLocation() bool { return r.Project != "" || r.Cwd != "" || len(r.Files) > 0 }
