package action

import (
	"undofs/fsops"
	"undofs/journal/internal/txn/plan"
)

// inPlaceDeletion deletes a directory that cannot be renamed. Like a [deletion], it
// ends with the temporary files of the directory's entries inside the directory's temporary name.
type inPlaceDeletion struct{ deletion }

func (inPlaceDeletion) apply(target Target) (bool, error) {
	if err := target.checkSaved(target.name); err != nil {
		return false, err
	}
	err := restageOriginal(target)
	if err == nil {
		err = moveTempFiles(target, target.name, target.tempName)
	}
	if err == nil {
		err = target.dir.Remove(target.name, fsops.Directory)
	}
	if isConcurrentModification(err) {
		err = plan.NewConcurrentModificationError(target.Path)
	}
	if err != nil {
		return false, partialError{err}
	}
	return false, nil
}

// inspect adds one case to a deletion's: if both the directory and its temporary name exist, it is torn.
func (d inPlaceDeletion) inspect(target Target) (outcome, error) {
	both, err := hasDirectoryAndTemp(target)
	if both || err != nil {
		return torn, err
	}
	return d.deletion.inspect(target)
}

func (d inPlaceDeletion) revert(target Target) error {
	both, err := hasDirectoryAndTemp(target)
	if err != nil {
		return err
	}
	if !both {
		return d.deletion.revert(target)
	}
	if err := moveTempFiles(target, target.tempName, target.name); err != nil {
		return err
	}
	return target.dir.Remove(target.tempName, fsops.Directory)
}

func hasDirectoryAndTemp(target Target) (bool, error) {
	directory, err := target.dir.Stat(target.name)
	if err != nil {
		return false, err
	}
	temp, err := target.dir.Stat(target.tempName)
	return directory.Kind == fsops.Directory && temp.Kind == fsops.Directory, err
}

// moveTempFiles durably moves the commit's temporary files between two directories beside the target.
func moveTempFiles(target Target, fromName, toName string) error {
	from, err := target.dir.OpenDir(fromName)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := target.dir.OpenDir(toName)
	if err != nil {
		return err
	}
	defer to.Close()
	entries, err := from.List()
	if err != nil {
		return err
	}
	// The destination's own name must be durable before anything depends on it.
	if err := target.dir.Sync(); err != nil {
		return err
	}
	for _, entry := range entries {
		if !target.workspace.TempNames.Owns(entry.Name) {
			continue
		}
		if err := from.Rename(entry.Name, to, entry.Name); err != nil {
			return err
		}
	}
	if err := to.Sync(); err != nil {
		return err
	}
	return from.Sync()
}
