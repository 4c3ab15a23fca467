package history

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// turnPrefix starts the name of the revision just before a prompt.
const turnPrefix = "turn:"

// FindRevisionAt returns the revision that was current at the time at.
func (r *Reader) FindRevisionAt(at time.Time) types.Revision {
	// A binary search would be wrong where the clock was set back.
	for entry := range r.Backward(PlannedID, store.Any) {
		if !time.Unix(0, entry.Time).After(at) {
			return types.Revision{ID: entry.ID, Time: at}
		}
	}
	return types.Revision{Time: at}
}

// FindRevision resolves name, which is a change ID, a checkpoint's name or turn:N.
// It prefers a checkpoint of scope.Session to a newer one with the same name.
func (r *Reader) FindRevision(scope types.Scope, name string) (types.Revision, error) {
	if id, err := strconv.ParseUint(name, 10, 64); err == nil {
		if id > r.LastID {
			return types.Revision{}, &types.NoSuchChangeError{ID: id}
		}
		return types.Revision{ID: id}, nil
	}
	newestFirst := r.ListCheckpoints(scope)
	slices.Reverse(newestFirst)
	found := slices.IndexFunc(newestFirst, func(c types.Checkpoint) bool { return c.Name == name && c.Session == scope.Session })
	if found < 0 {
		found = slices.IndexFunc(newestFirst, func(c types.Checkpoint) bool { return c.Name == name })
	}
	if text, isTurn := strings.CutPrefix(name, turnPrefix); isTurn && found < 0 {
		return r.findTurnRevision(text)
	}
	if found < 0 {
		return types.Revision{}, newNoCheckpointError(name, newestFirst)
	}
	return types.Revision{ID: newestFirst[found].After, Time: newestFirst[found].Time}, nil
}

// findTurnRevision returns the state just before the prompt whose number is text.
func (r *Reader) findTurnRevision(text string) (types.Revision, error) {
	turn, err := strconv.ParseUint(text, 10, 64)
	if err != nil || turn == 0 {
		message := fmt.Sprintf("invalid revision %.60q: expected a turn's number, as in turn:3", turnPrefix+text)
		return types.Revision{}, &types.SelectorError{Field: "turn", IsMalformed: true, Message: message}
	}
	if after := r.Turn(turn).After; after != nil {
		return types.Revision{ID: *after, Turn: turn}, nil
	}
	for entry := range r.Forward(0, store.InTurn(turn)) { // the turn has an older format, or retention has removed it
		if entry.Turn == turn {
			return types.Revision{ID: entry.ID - 1, Turn: turn}, nil
		}
	}
	return types.Revision{}, &types.SelectorError{Field: "turn", Message: fmt.Sprintf("there is no turn %d", turn)}
}

func newNoCheckpointError(name string, others []types.Checkpoint) error {
	const listed = 10
	var names []string
	for _, other := range others {
		if quoted := strconv.Quote(other.Name); len(names) < listed && !slices.Contains(names, quoted) {
			names = append(names, quoted)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("%w named %q, nor any other", types.ErrNoCheckpoint, name)
	}
	return fmt.Errorf("%w named %q; the newest are %s", types.ErrNoCheckpoint, name, strings.Join(names, ", "))
}

// SetCheckpoint gives name to the current revision, for scope's session and directories. A newer checkpoint hides an older one.
func SetCheckpoint(ctx context.Context, j *txn.Journal, scope types.Scope, name string) error {
	const maxName = 200
	if _, err := strconv.ParseUint(name, 10, 64); err == nil {
		return fmt.Errorf("the name %s would be taken for a change's id; put a letter in it", name)
	}
	if strings.HasPrefix(name, turnPrefix) {
		return fmt.Errorf("invalid checkpoint name %.60q: %sN is reserved for the state before a prompt", name, turnPrefix)
	}
	if strings.TrimSpace(name) == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("a checkpoint's name is one line of 1 to %d bytes", maxName)
	}
	return j.Update(ctx, func(tx *store.Tx) error {
		return tx.AddCheckpoint(store.Checkpoint{
			Name: name, After: tx.LastID(), Time: j.Now().UnixNano(), Session: scope.Session, Dirs: ListScopeRoots(scope),
		})
	})
}

// ListCheckpoints returns the checkpoints whose directories overlap those of scope, oldest first.
func (r *Reader) ListCheckpoints(scope types.Scope) (checkpoints []types.Checkpoint) {
	roots := ListScopeRoots(scope)
	overlapsScope := func(dir string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return fsops.Overlap(dir, root) })
	}
	for _, c := range queryStore(r, (*store.Tx).Checkpoints) {
		if len(roots) == 0 || len(c.Dirs) == 0 || slices.ContainsFunc(c.Dirs, overlapsScope) {
			checkpoints = append(checkpoints, types.Checkpoint{Name: c.Name, After: c.After, Time: time.Unix(0, c.Time), Session: c.Session})
		}
	}
	return checkpoints
}
