package history

import (
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// verdictTable revises entries that were recorded as uncertain before the calls around them had ended.
// True means that the entry's call made the change, and false that no call did.
var verdictTable = store.Table[bool]{Bucket: store.Confirmed}

// SetVerdict makes the uncertain change id a certain one if isOwn is true, and otherwise an outside change.
func SetVerdict(tx *store.Tx, id uint64, isOwn bool) error {
	return verdictTable.Put(tx, store.NumberKey(id), isOwn)
}

func (r *Reader) applyVerdict(entry *store.Entry) {
	isOwn := queryStore(r, func(tx *store.Tx) (*bool, error) { return verdictTable.Get(tx, store.NumberKey(entry.ID)) })
	if isOwn == nil {
		return
	}
	entry.Uncertain, entry.Overlapped = false, ""
	if !*isOwn { // Command stays, so that forget finds it
		entry.Outside, entry.Session, entry.Client, entry.Turn = true, types.OutsideSession, "", 0
	}
}
