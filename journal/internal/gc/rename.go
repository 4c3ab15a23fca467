package gc

import (
	"errors"

	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/reviewed"
)

// FollowRename moves the records of a renamed project that are keyed by path.
// If replaced is set, another directory has the old name, so only the snapshots move.
func FollowRename(tx *store.Tx, rename store.Rename, replaced bool) error {
	if err := snapshot.RenameRoots(tx, rename); err != nil || replaced {
		return err
	}
	return errors.Join(snapshot.RenameTombstones(tx, rename), capture.RenameCalls(tx, rename),
		turns.RenameCommands(tx, rename), reviewed.Rename(tx, rename))
}
