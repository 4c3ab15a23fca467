package action

import (
	"errors"
	"io/fs"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
)

// operation applies, inspects and reverts one kind of action.
type operation interface {
	// apply makes the change, and reports whether the temporary file now holds the old target.
	apply(target Target) (displaced bool, err error)
	// inspect determines from the disk the outcome of an action whose batch has started.
	inspect(target Target) (outcome, error)
	// revert reverses an action that was applied or is torn.
	revert(target Target) error
}

// outcome is the state of an action according to the disk.
type outcome int

const (
	notApplied outcome = iota
	torn               // partly applied
	applied
	modifiedSince // possibly applied, and modified since
)

func operationFor(step store.Step) operation {
	switch step.Kind() {
	case store.Create:
		return creation{}
	case store.Replace:
		if step.NoRename {
			return rewrite{}
		}
		return replacement{}
	case store.Delete:
		if step.NoRename {
			return inPlaceDeletion{}
		}
		return deletion{}
	case store.Move:
		return move{}
	case store.SetMeta:
		return metaChange{}
	case store.Append:
		return appendOperation{}
	case store.Truncate:
		return truncation{}
	}
	return nil // a no-op is neither applied nor reverted
}

// isConcurrentModification reports whether err means that another program made the operation fail without effect.
func isConcurrentModification(err error) bool {
	if errors.As(err, new(partialError)) {
		return false
	}
	return errors.Is(err, plan.ErrConcurrentModification) || errors.Is(err, fs.ErrExist) ||
		fsops.IsNotFound(err) || errors.Is(err, fsops.ErrChanged)
}

// partialError is the failure of an operation that has had some effect.
type partialError struct{ error }

func (e partialError) Unwrap() error { return e.error }

type metaChange struct{}

func (metaChange) apply(target Target) (bool, error) {
	return false, target.dir.SetMeta(target.name, target.After.Meta)
}

func (metaChange) inspect(target Target) (outcome, error) {
	found, err := target.readState(target.name)
	if found.Kind == target.After.Kind && !found.Meta.Equal(target.Before.Meta) {
		return applied, err
	}
	return notApplied, err
}

func (metaChange) revert(target Target) error {
	return target.dir.SetMeta(target.name, target.Before.Meta)
}

// IsInPlace reports whether step modifies its target without changing a name. Such a step syncs the target itself.
func IsInPlace(step store.Step) bool {
	kind := step.Kind()
	return step.InPlace || kind == store.SetMeta || kind == store.Replace && step.NoRename
}
