package worktree

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/types"
)

// headHistory is what the moves of HEAD between two scans did to the files of a work tree. Its paths are relative.
type headHistory struct {
	head types.Head
	// repo and the fields after it are set only if HEAD has changed.
	repo         *git.Repo
	blobs        *git.BlobReader
	read         func(fsops.Content) ([]byte, error)
	index        func() *git.Index
	listFiltered func() map[string]bool
	transitions  map[string][]transition
	// merged has what a merge or rebase wrote before stopping at a conflict, or what its abort reverted. Neither moves HEAD.
	merged    map[string]git.Delta
	isAborted bool
	// mayBeForced means that a checkout may have overwritten uncommitted edits.
	mayBeForced bool
	// hasHardReset means that some file followed a reset exactly.
	hasHardReset bool
}

// segment is consecutive moves that are either all local commits, or all followed by the files:
//
//	git commit -am fix && git pull --rebase
//
//	commit                       a segment of local commits
//	pull (start, pick, finish)   a followed segment, with only the upstream changes
type segment struct {
	from, to      string
	isLocalCommit bool
	// hasReset means that the files may not have followed, or that uncommitted edits may have been overwritten.
	hasReset bool
}

// transition is how one followed segment changes a path.
type transition struct {
	git.Delta
	hasReset bool
	// isAfterCommit means that its From version was committed during the interval.
	isAfterCommit bool
}

func (s Interval) readHeadHistory(ctx context.Context, to git.HeadState) *headHistory {
	const maxMessages = 10 // of a long rebase, only the first and last few are kept
	h := &headHistory{head: types.Head{Root: to.Root, Commit: to.Commit, Branch: to.Branch}, read: s.Read}
	from := findInnermostState(s.From, to.Root)
	if from.Root == to.Root && from != to {
		h.repo = git.Open(to.Root)
	}
	if h.repo == nil {
		return h
	}
	moves := h.repo.ListMoves(ctx, from, to, s.Since)
	h.head.InitialCommit = from.Commit
	h.head.Moves = listMessages(moves)
	if count := len(h.head.Moves); count > maxMessages {
		h.head.Moves = slices.Delete(h.head.Moves, maxMessages/2, count-maxMessages/2)
	}
	h.transitions = loadTransitions(ctx, h.repo, listSegments(moves, from.HasUnfinishedMerge()))
	h.loadMerged(ctx, from, to, moves)
	h.mayBeForced = mayForceCheckout(s.Commands)
	h.blobs = h.repo.NewBlobReader(ctx)
	h.index = sync.OnceValue(h.repo.Index)
	h.listFiltered = sync.OnceValue(func() map[string]bool {
		filtered, _ := h.repo.ListFiltered(ctx, slices.Collect(maps.Keys(h.transitions)))
		return filtered
	})
	return h
}

var (
	gitProgram     = regexp.MustCompile(`\b(git|gh|jj)\b`)
	forcedCheckout = regexp.MustCompile(`\b(checkout|switch)\b[^;&|\n]*\s(-[a-zA-Z]*f|--force|--discard-changes)`)
)

// mayForceCheckout reports whether a checkout made by one of commands may have been forced,
// which the reflog does not record. That holds also if they moved HEAD through a script.
func mayForceCheckout(commands []string) bool {
	isScripted := len(commands) > 0 && !slices.ContainsFunc(commands, gitProgram.MatchString)
	return isScripted || slices.ContainsFunc(commands, forcedCheckout.MatchString)
}

func listMessages(moves []git.Move) (messages []string) {
	for _, move := range moves {
		if git.IsCommitMessage(move.Message) {
			// Omit the commit's subject: it is part of a command line, which forget must be able to erase.
			messages = append(messages, move.Action())
		} else if move.Kind() == git.CheckedOut || move.From != move.To {
			messages = append(messages, move.Message)
		}
	}
	return messages
}

// listSegments groups moves. isResumed means that a merge or rebase was unfinished
// when the interval began, so that the commit which concludes it holds only the resolution.
func listSegments(moves []git.Move, isResumed bool) (segments []segment) {
	for _, move := range moves {
		isLocalCommit := move.Kind() == git.Committed || move.Kind() == git.Concluded && isResumed
		if count := len(segments); count == 0 || segments[count-1].isLocalCommit != isLocalCommit || segments[count-1].to != move.From {
			segments = append(segments, segment{from: move.From, isLocalCommit: isLocalCommit})
		}
		last := &segments[len(segments)-1]
		last.to = move.To
		last.hasReset = last.hasReset || move.Kind() == git.Reset && move.From != move.To
	}
	return slices.DeleteFunc(segments, func(s segment) bool { return s.from == s.to })
}

// loadTransitions returns how the followed segments change each path, or nil if git fails.
func loadTransitions(ctx context.Context, repo *git.Repo, segments []segment) map[string][]transition {
	// Commits after the last followed segment split no step.
	for len(segments) > 0 && segments[len(segments)-1].isLocalCommit {
		segments = segments[:len(segments)-1]
	}
	transitions, isCommitted := map[string][]transition{}, map[string]bool{}
	for _, s := range segments {
		deltas, err := repo.Diff(ctx, s.from, s.to)
		if err != nil {
			return nil
		}
		for path, delta := range deltas {
			if !s.isLocalCommit {
				transitions[path] = append(transitions[path], transition{delta, s.hasReset, isCommitted[path]})
			}
			isCommitted[path] = s.isLocalCommit
		}
	}
	return transitions
}

func (h *headHistory) loadMerged(ctx context.Context, from, to git.HeadState, moves []git.Move) {
	switch {
	case from.Merging == to.Merging && from.Picking == to.Picking:
	case to.HasUnfinishedMerge():
		h.merged, _ = h.repo.DiffIncoming(ctx, to)
		h.head.Moves = append(h.head.Moves, "stopped before committing a merge")
	case !slices.ContainsFunc(moves, func(move git.Move) bool { return move.Kind() == git.Concluded }):
		h.merged, _ = h.repo.DiffIncoming(ctx, from)
		h.isAborted = true
		h.head.Moves = append(h.head.Moves, "aborted a merge")
	}
}

// getNetDelta returns the combined change that the followed segments make to the canonical path.
// It returns the zero Delta if there is none, or if a local commit in between changes path too.
func (h *headHistory) getNetDelta(path string) git.Delta {
	if !fsops.Within(path, h.repo.Root) {
		return git.Delta{}
	}
	transitions := h.transitions[fsops.Relative(path, h.repo.Root)]
	if len(transitions) == 0 || slices.ContainsFunc(transitions, func(t transition) bool { return t.isAfterCommit }) {
		return git.Delta{}
	}
	return git.Delta{From: transitions[0].From, To: transitions[len(transitions)-1].To}
}
