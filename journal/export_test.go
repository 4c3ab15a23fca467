package journal

import "undofs/journal/internal/txn"

// GetCore lets tests write the records of older formats.
func (j *Journal) GetCore() *txn.Journal { return j.core }
