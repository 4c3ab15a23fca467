package reviewed

import (
	"errors"
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// The functions in this file are for garbage collection. Their caller commits.

// Prune deletes the decisions and comments on the changes up to lastID.
func Prune(tx *store.Tx, lastID uint64) error {
	limit := store.NumberKey(lastID + 1)
	return errors.Join(
		decisions.DeleteFunc(tx, func(key string, _ decision) bool { return key < limit }),
		comments.DeleteFunc(tx, func(_ string, c types.Comment) bool { return c.Change <= lastID }))
}

// Forget deletes the records that hold text of the files for which isForgotten is true. Decisions hold none.
func Forget(tx *store.Tx, isForgotten func(path string) bool) error {
	return errors.Join(
		comments.DeleteFunc(tx, func(_ string, c types.Comment) bool { return isForgotten(c.Path) }),
		format2Records.DeleteFunc(tx, func(key string, _ format2Record) bool {
			path, _, _ := strings.Cut(key, format2Separator)
			return isForgotten(path)
		}))
}

// Rename updates the paths in the comments and format 2 records of a renamed project.
func Rename(tx *store.Tx, rename store.Rename) error {
	rows, err := format2Records.All(tx, fsops.Join(rename.From, ""))
	for _, row := range rows {
		key := fsops.Rebase(row.Key, rename.From, rename.To)
		err = errors.Join(err, format2Records.Delete(tx, row.Key), format2Records.Put(tx, key, row.Record))
	}
	return errors.Join(err, comments.UpdateFunc(tx, func(c *types.Comment) bool { return rename.Rebase(&c.Path) }))
}
