package action

import (
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Revert rolls the action back. If that would overwrite another
// program's data, it changes nothing and returns the step that stays in effect.
func (target Target) Revert() (retained *store.Step, err error) {
	result, err := target.operation.inspect(target)
	if err == nil && (result == applied || result == torn) {
		err = target.operation.revert(target)
		if isConcurrentModification(err) {
			result, err = modifiedSince, nil
		}
	}
	if err != nil {
		return nil, err
	}
	step := target.Step
	// The temporary file is about to be removed, so any bytes in it that were not staged must be saved.
	target.dir.WaitForWriters(target.tempName, writerTimeout)
	temp, err := target.readState(target.tempName)
	if err == nil && temp.Exists() && !temp.SameContent(target.After) {
		result = modifiedSince
		step.Before = temp
		if temp.Kind == fsops.File && !temp.SameContent(target.Before) {
			step.Before.Content, err = target.saveTempFile()
		}
	}
	if err != nil || result != modifiedSince {
		return nil, err
	}
	return &step, nil
}

func (target Target) saveTempFile() (fsops.Content, error) {
	file, info, err := target.dir.Open(target.tempName)
	if err != nil {
		return fsops.Content{}, err
	}
	defer file.Close()
	return target.workspace.Tx.PutStream(file, info.Size)
}

// HasUnfinishedFile reports whether the target's directory has a partly written file of this commit.
func (target Target) HasUnfinishedFile() (bool, error) {
	entries, err := target.dir.List()
	return slices.ContainsFunc(entries, func(entry fsops.Entry) bool { return target.workspace.TempNames.IsUnfinished(entry.Name) }), err
}

// TookEffect reports whether the action was or may have been applied, and displaced nothing unsaved.
func (target Target) TookEffect() (bool, error) {
	result, err := target.operation.inspect(target)
	if err != nil || result == notApplied || result == torn {
		return false, err
	}
	// Unsaved bytes in the temporary file are another program's write, which a rollback must restore.
	temp, err := target.readState(target.tempName)
	if temp.Kind == fsops.Directory && target.Before.Kind == fsops.Directory {
		return target.workspace.TempNames.containsOnlyTempFiles(target.dir, target.tempName)
	}
	return !temp.Exists() || temp.SameContent(target.Before), err
}
