package action

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"undofs/fsops"
	"undofs/internal/progress"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
)

// Workspace is what the actions of one commit share.
type Workspace struct {
	Context      context.Context
	Tx           *store.Tx
	Bodies       plan.Bodies
	TempNames    TempNames
	Dirs         Dirs
	SingleAction bool // the commit is one action

	heldOpen sync.Map // paths whose old file another program was still writing to
}

// Target opens the directory of action. On error, the result still has its names.
func (w *Workspace) Target(action plan.Action, number int) (Target, error) {
	dir, err := w.Dirs.Open(fsops.Parent(action.Path))
	return Target{
		Action: action, workspace: w, operation: operationFor(action.Step), Number: number,
		dir: dir, name: filepath.Base(action.Path), tempName: w.TempNames.Name(number),
	}, err
}

// NoticesFor returns the notices about steps, which have been applied.
func (w *Workspace) NoticesFor(steps []store.Step) (notices []string) {
	for _, step := range steps {
		if _, held := w.heldOpen.Load(step.Path); held {
			notices = append(notices, fmt.Sprintf(
				"Another program has the old %s open for writing; what it writes from now on does not reach that path.", step.Path))
		}
	}
	return notices
}

// Read returns a content whole.
func (w *Workspace) Read(content fsops.Content) ([]byte, error) {
	return w.Bodies.Read(w.Tx.View, content)
}

// newStaged describes how to make something in the given state.
func (w *Workspace) newStaged(state fsops.State, modified int64) fsops.Staged {
	return fsops.Staged{State: state, Modified: modified, Write: func(into io.Writer) (err error) {
		if data, found := w.Bodies.InMemory(state.Content); found {
			_, err = into.Write(data)
		} else {
			_, err = io.Copy(into, progress.Reader(w.Context, store.NewReader(w.Tx.View, state.Content)))
		}
		return err
	}}
}
