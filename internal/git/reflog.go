package git

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"undofs/fsops"
)

// HeadState is the state of a work tree's HEAD at one scan. Two of them delimit the
// moves of HEAD in between. Its tags are part of the journal's format.
type HeadState struct {
	Root   string `cbor:"1,keyasint"`
	Commit string `cbor:"2,keyasint,omitzero"`
	Branch string `cbor:"3,keyasint,omitzero"`
	// LogSize is the length of HEAD's reflog: in bytes, or in entries if Reftables is set.
	LogSize int64 `cbor:"4,keyasint,omitzero"`
	// Merging is the commit that an unfinished merge is merging, and Picking the one at which a rebase has stopped.
	Merging string `cbor:"5,keyasint,omitzero"`
	Picking string `cbor:"6,keyasint,omitzero"`
	// MergeResult is the tree that the unfinished merge wrote, with conflict markers: git's AUTO_MERGE.
	MergeResult string `cbor:"7,keyasint,omitzero"`
	// Reftables lists the tables of a repository in the reftable format.
	Reftables string `cbor:"8,keyasint,omitzero"`
}

// HasUnfinishedMerge reports whether a merge or a rebase was waiting for its conflicts to be resolved.
func (s HeadState) HasUnfinishedMerge() bool { return s.Merging != "" || s.Picking != "" }

// ReadHeadState returns the current state of HEAD. A reftable is read by running git,
// unless it is unchanged since previous, which may be the zero value.
func (r *Repo) ReadHeadState(previous HeadState) HeadState {
	state := HeadState{Root: r.Root, Reftables: r.listReftables(), Merging: r.readID("MERGE_HEAD")}
	isUnchanged := state.Reftables != "" && state.Reftables == previous.Reftables && state.Root == previous.Root
	if isUnchanged && state.Merging == "" && !previous.HasUnfinishedMerge() {
		return previous
	}
	head := r.Head()
	state.Commit, state.Branch = head.Commit, head.Branch
	state.LogSize = readFingerprint(r.gitPath("logs/HEAD")).size
	readRef := r.readID
	if state.Reftables != "" {
		ctx := context.Background()
		state.LogSize, _ = strconv.ParseInt(r.runLine(ctx, "rev-list", "--walk-reflogs", "--count", "HEAD", "--"), 10, 64)
		readRef = func(name string) string { return r.runLine(ctx, "rev-parse", "--quiet", "--verify", name) }
	}
	if exists(r.gitPath("rebase-merge")) || exists(r.gitPath("rebase-apply")) {
		state.Picking = readRef("REBASE_HEAD")
	}
	if state.HasUnfinishedMerge() {
		state.MergeResult = readRef("AUTO_MERGE")
	}
	return state
}

func (r *Repo) readID(name string) string {
	if line := readLine(r.gitPath(name)); IsObjectID(line) {
		return line
	}
	return ""
}

// Move is one entry of a reflog. A commit that does not exist is empty.
type Move struct {
	From, To string
	Message  string // such as "checkout: moving from main to fix"
}

// MoveKind says what a move means for the files in the work tree.
type MoveKind uint8

// The kinds of move.
const (
	// Committed records edits that were made in the work tree.
	Committed MoveKind = iota
	// Concluded commits a merge, or a step of a rebase, that had stopped.
	Concluded
	// CheckedOut updates the files, and refuses to overwrite uncommitted edits unless it is forced.
	CheckedOut
	// Reset may or may not update the files, and may overwrite uncommitted edits.
	Reset
	// Exported is any operation of Jujutsu, which logs them all with one message.
	Exported
)

// Action returns the start of the message, such as "commit (amend)" or "rebase (pick)".
func (m Move) Action() string {
	action, _, _ := strings.Cut(m.Message, ":")
	return action
}

// Kind classifies the move by its message, which git does not translate.
func (m Move) Kind() MoveKind {
	action := m.Action()
	command, _, _ := strings.Cut(action, " ")
	switch {
	case action == "commit (merge)" || strings.HasSuffix(action, "(continue)"):
		return Concluded
	case action == "export from jj":
		return Exported
	case slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, command):
		return Committed
	case slices.Contains([]string{"checkout", "pull", "merge", "rebase", "initial"}, command):
		return CheckedOut
	}
	return Reset
}

// IsCommitMessage reports whether a reflog message records a commit that was made in the work tree.
func IsCommitMessage(message string) bool {
	kind := Move{Message: message}.Kind()
	return kind == Committed || kind == Concluded
}

// FindSwitchOrigin returns the branch or commit that HEAD left in the first switch among
// the reflog messages. It returns "" if there is no switch, or if the last one returns there.
func FindSwitchOrigin(messages []string) string {
	var origin, destination string
	for _, message := range messages {
		if names, isCheckout := strings.CutPrefix(message, "checkout: moving from "); isCheckout {
			from, to, _ := strings.Cut(names, " to ")
			origin, destination = cmp.Or(origin, from), to
		}
	}
	if origin == destination {
		return ""
	}
	return origin
}

// maxMoves limits the reflog entries and commits that one query returns.
const maxMoves = 1000

// ListMoves returns the moves from the state from, read at the time since, to the state to, oldest first.
// It omits those of [Repo.SetRef], since an undo records its file changes itself.
func (r *Repo) ListMoves(ctx context.Context, from, to HeadState, since time.Time) (moves []Move) {
	switch {
	case to.LogSize <= from.LogSize:
	case to.Reftables != "":
		moves = r.queryReflog(ctx, "HEAD", from.Commit, int(min(to.LogSize-from.LogSize, maxMoves)))
	default:
		moves = r.readReflog(from.LogSize, to.LogSize)
	}
	reached := from.Commit
	if len(moves) > 0 {
		reached = moves[len(moves)-1].To
	}
	switch {
	case slices.ContainsFunc(moves, func(move Move) bool { return move.Kind() == Exported }):
		// Jujutsu creates a commit before the edits that it will hold, so only the committer date is current.
		return r.inferMoves(ctx, from.Commit, to.Commit, "%ct", since)
	case reached != to.Commit:
		return r.inferMoves(ctx, from.Commit, to.Commit, "%at", since)
	}
	return slices.DeleteFunc(moves, func(move Move) bool { return move.Message == undoMessage })
}

// ListRefMoves returns the moves of the ref name since it was last at the commit from,
// oldest first. It returns nil if the reflog does not reach back that far.
func (r *Repo) ListRefMoves(ctx context.Context, name, from string) []Move {
	moves := r.queryReflog(ctx, name, "", maxMoves)
	for i, move := range slices.Backward(moves) {
		if move.To == from {
			return moves[i+1:]
		}
	}
	return nil
}

// queryReflog returns the last count entries of the reflog of name, oldest first. previous is the From of the first.
func (r *Repo) queryReflog(ctx context.Context, name, previous string, count int) (moves []Move) {
	output, _ := r.runLog(ctx, count, "--walk-reflogs", "--format=%H %gs", name)
	for _, record := range slices.Backward(splitFields(output)) {
		commit, message, _ := strings.Cut(record, " ")
		moves = append(moves, Move{From: previous, To: commit, Message: message})
		previous = commit
	}
	return moves
}

// readReflog parses HEAD's reflog file between two byte offsets. It returns nil if the file has been rewritten.
func (r *Repo) readReflog(start, end int64) (moves []Move) {
	file, _, err := fsops.Open(fsops.Canonical(r.gitPath("logs/HEAD")))
	if err != nil {
		return nil
	}
	defer file.Close()
	added, _ := io.ReadAll(io.NewSectionReader(file, start, min(end-start, maxListFile)))
	for line := range strings.Lines(string(added)) {
		header, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		words := strings.SplitN(header, " ", 3)
		if len(words) < 3 || !IsObjectID(words[0]) || !IsObjectID(words[1]) {
			return nil
		}
		moves = append(moves, Move{From: emptyIfZero(words[0]), To: emptyIfZero(words[1]), Message: message})
	}
	return moves
}

func emptyIfZero(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// inferMoves reconstructs the moves without a reflog. The newest commits whose date, in the
// format dateFormat, is after since count as local commits, preceded by one move to their parent.
func (r *Repo) inferMoves(ctx context.Context, from, to, dateFormat string, since time.Time) (moves []Move) {
	reached := to
	output, _ := r.runLog(ctx, maxMoves, "--first-parent", "--format="+dateFormat+" %P", to)
	for _, record := range splitFields(output) {
		date, parents, _ := strings.Cut(record, " ")
		seconds, _ := strconv.ParseInt(date, 10, 64)
		if reached == from || seconds < since.Unix() || strings.Contains(parents, " ") {
			break
		}
		moves = append(moves, Move{From: parents, To: reached, Message: "commit"})
		reached = parents
	}
	if reached != from {
		moves = append(moves, Move{From: from, To: reached, Message: "moved to " + reached})
	}
	slices.Reverse(moves)
	return moves
}
