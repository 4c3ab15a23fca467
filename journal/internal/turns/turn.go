package turns

import (
	"errors"
	"math"
	"time"

	"undofs/journal/internal/store"
)

// Turn is one prompt of a session. Its tags are part of the journal's format.
type Turn struct {
	ID      uint64 `cbor:"1,keyasint"`
	Time    int64  `cbor:"2,keyasint"` // Unix nanoseconds
	Session string `cbor:"3,keyasint,omitzero"`
	Client  string `cbor:"4,keyasint,omitzero"`
	// Prompt is empty if no hook received it, or if it was withheld or erased.
	Prompt string `cbor:"5,keyasint,omitzero"`
	// After is the last change before the turn, including those that the prompt's scan recorded.
	// It is nil in the turns of formats 1 and 2.
	After *uint64 `cbor:"6,keyasint,omitzero"`
	// Erased means that forget has erased the prompt. The turn's commands are erased with it.
	Erased bool `cbor:"7,keyasint,omitzero"`
	// Project is the session's working directory at the time of the prompt, if that is known.
	Project string `cbor:"8,keyasint,omitzero"`
	// Key is the client's ID for the prompt, if it has one.
	Key string `cbor:"9,keyasint,omitzero"`
}

var turnTable = store.Table[Turn]{Bucket: store.Turns}

// Get returns the turn with the given id, or nil if it does not exist or retention has removed it.
func Get(tx *store.Tx, id uint64) (*Turn, error) { return turnTable.Get(tx, store.NumberKey(id)) }

// First returns the first turn of session, whose prompt is the session's title, or nil.
func First(tx *store.Tx, session string) (*Turn, error) {
	c, err := loadConversation(tx, session)
	if err != nil {
		return nil, err
	}
	return Get(tx, c.First)
}

func (t *Turn) save(tx *store.Tx) error { return turnTable.Put(tx, store.NumberKey(t.ID), *t) }

// SetAfter sets [Turn.After] of the turn with the given id, if that exists.
func SetAfter(tx *store.Tx, id, after uint64) error {
	turn, err := Get(tx, id)
	if err != nil || turn == nil || turn.After != nil && *turn.After == after {
		return err
	}
	turn.After = &after
	return turn.save(tx)
}

// ErasePrompt clears the prompt of the turn with the given id, if that exists.
func ErasePrompt(tx *store.Tx, id uint64) error {
	turn, err := Get(tx, id)
	if err != nil || turn == nil || turn.Erased {
		return err
	}
	turn.Prompt, turn.Erased = "", true
	return turn.save(tx)
}

// DropBefore removes the turns and commands that are older than cutoff, and the sessions that have no later turn.
// It keeps the newest turn, from which the next ID follows.
func DropBefore(tx *store.Tx, cutoff time.Time) error {
	newest, err := turnTable.Before(tx, "", store.NumberKey(math.MaxUint64))
	if err != nil {
		return err
	}
	isDropped := map[uint64]bool{}
	return errors.Join(
		commandTable.DeleteFunc(tx, func(_ string, command Command) bool { return command.Time < cutoff.UnixNano() }),
		turnTable.DeleteFunc(tx, func(_ string, turn Turn) bool {
			isDropped[turn.ID] = turn.ID != newest.ID && turn.Time < cutoff.UnixNano()
			return isDropped[turn.ID]
		}),
		conversationTable.DeleteFunc(tx, func(_ string, c conversation) bool { return isDropped[c.Current] }))
}
