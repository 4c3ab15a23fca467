package tools

import (
	"errors"
	"fmt"
	"strings"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

// selectorArguments are those with which a call selects changes.
type selectorArguments struct {
	path          string
	session, turn label
}

// scope returns the part of the history that selection names.
func (c *call) scope(selection selectorArguments) (scope types.Scope, err error) {
	scope.Boundary = c.boundary
	if len(c.boundary.Allowed()) == 0 {
		return scope, c.boundary.Check(fsops.Separator, fsops.Read)
	}
	if err := c.catchUp(scope); err != nil {
		return scope, err
	}
	selector := types.Selector{Boundary: c.boundary, Session: string(selection.session), CurrentSession: c.origin.Session}
	if selection.path != "" {
		selector.Paths = []string{selection.path}
	}
	if selection.turn != "" {
		selector.Turns = strings.Split(string(selection.turn), ",")
		// "Undo that" must never reach another agent's turn. A caller without turns can only mean another session's.
		ownTurns, err := c.Journal.Turns(c.ctx, types.Scope{Boundary: c.boundary, Session: c.origin.Session}, 1)
		if err != nil {
			return scope, err
		}
		if len(ownTurns) > 0 || c.origin.Turn != 0 {
			selector.TurnSession = c.origin.Session
		}
	}
	scope, err = c.Journal.Select(c.ctx, selector)
	switch selectorErr, ok := errors.AsType[*types.SelectorError](err); {
	case ok && selectorErr.IsMalformed:
		err = fmt.Errorf("Invalid arguments: %w", err)
	case ok && selector.Session == "" && selector.TurnSession != "":
		err = fmt.Errorf("%w. For another session's turn, give session too, or the turn's number", err)
	}
	return scope, err
}

// catchUp records what open calls have changed so far. Without that, the history
// can still be read, but an undo could take an older change for the newest.
func (c *call) catchUp(scope types.Scope) error {
	captured, err := c.Journal.CatchUp(c.ctx, scope)
	c.notices = append(c.notices, message.FormatUnsavedPaths(captured.Unsaved)...)
	if err == nil || c.ticket.IsWrite || errors.As(err, new(*types.BusyError)) {
		return err
	}
	c.notices = append(c.notices, "Note: "+message.FormatScanFailure(err)+".")
	return nil
}
