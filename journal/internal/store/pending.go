package store

import (
	"maps"
	"math"
	"slices"

	"undofs/fsops"
)

// Pending is the intent record of a commit: its actions on the disk. It is stored with the commit's entries,
// and deleted on completion. Both usually happen within one WAL generation, so it seldom reaches the database.
type Pending struct {
	Entries []uint64 `cbor:"1,keyasint"`
	Token   string   `cbor:"2,keyasint"` // is part of the name of every temporary file
	// The steps of one batch touch unrelated paths, so recovery can inspect each independently.
	Batches [][]Step `cbor:"3,keyasint"`
	Session string   `cbor:"4,keyasint"`
	// Retained has the steps that a rollback must leave in effect, by action number.
	Retained map[int]Step `cbor:"5,keyasint,omitempty"`
	// BaseDirs describes the directories that the actions require but do not modify.
	BaseDirs map[string]BaseDir `cbor:"6,keyasint,omitempty"`
	// WriteDenied means that recovery has failed with a permission error or on a read-only filesystem.
	WriteDenied bool `cbor:"7,keyasint,omitzero"`
	// Git has the steps that update refs or an index. They are applied after the last batch.
	Git []Step `cbor:"20,keyasint,omitempty"`
	// Progress is the last value from [Tx.SetProgress]. It is a separate record, since this one may be large.
	Progress Progress `cbor:"-"`
}

// BaseDir distinguishes a directory from another one at the same path.
type BaseDir struct {
	Inode uint64 `cbor:"1,keyasint,omitzero"`
	// Mount is the mount point of its filesystem, or empty for the root filesystem.
	Mount string `cbor:"2,keyasint,omitzero"`
}

// ID returns the commit's first entry ID.
func (p *Pending) ID() uint64 { return p.Entries[0] }

// Progress is the number of a commit's batches that have started, or one of the constants.
type Progress uint32

const (
	// Applied means that the change is committed, and only temporary files remain to be removed.
	Applied Progress = math.MaxUint32 - 1
	// NotStarted means that no progress has been recorded.
	NotStarted Progress = math.MaxUint32 - 2
)

const (
	pendingPrefix  = "pending "
	progressPrefix = "stage "
	awaitedPrefix  = "awaited "
)

func (p *Pending) key(prefix string) []byte { return appendNumber([]byte(prefix), p.ID()) }

// SetPending stores pending, except for its Progress.
func (tx *Tx) SetPending(pending *Pending) error {
	return tx.run(func() error {
		tx.needsCheckpoint = true
		tx.remove(stateBucket, pending.key(awaitedPrefix))
		return tx.save(stateBucket, pending.key(pendingPrefix), pending)
	})
}

// SetProgress stores the progress of pending.
func (tx *Tx) SetProgress(pending *Pending, progressValue Progress) error {
	return tx.run(func() error {
		pending.Progress = progressValue
		return tx.save(stateBucket, pending.key(progressPrefix), progressValue)
	})
}

// SetAwaitedDirs records that pending cannot be recovered until one of directories is available.
func (tx *Tx) SetAwaitedDirs(pending *Pending, directories []string) error {
	return tx.run(func() error { return tx.save(stateBucket, pending.key(awaitedPrefix), directories) })
}

// DeletePending deletes the records of a completed or rolled-back commit.
func (tx *Tx) DeletePending(pending *Pending) error {
	return tx.run(func() error {
		for _, prefix := range []string{awaitedPrefix, progressPrefix, pendingPrefix} {
			tx.remove(stateBucket, pending.key(prefix))
		}
		return nil
	})
}

// ListPending returns the unfinished commits, oldest first. A read-only journal reports none, since it cannot recover them.
func (tx *Tx) ListPending() ([]*Pending, error) {
	return tx.ListRecoverable(func(string) bool { return true })
}

// ListRecoverable is [Tx.ListPending] without the commits whose awaited directories are all unavailable.
// It runs in every transaction, so it does not decode those commits, which may be large.
func (tx *Tx) ListRecoverable(isAvailable func(directory string) bool) ([]*Pending, error) {
	return tx.read(func() (commits []*Pending, _ error) {
		if tx.readOnly != nil {
			return nil, nil
		}
		for key, value := range tx.within(stateBucket, []byte(pendingPrefix)) {
			pending, err := tx.parseRecoverable(key, value, isAvailable)
			if err != nil {
				return nil, err
			}
			if pending != nil {
				commits = append(commits, pending)
			}
		}
		return commits, nil
	})
}

// parseRecoverable returns nil for a commit whose awaited directories are all unavailable.
func (tx *Tx) parseRecoverable(key, value []byte, isAvailable func(directory string) bool) (*Pending, error) {
	id := parseKeyID(key, []byte(pendingPrefix))
	awaited, err := tx.load[[]string](stateBucket, appendNumber([]byte(awaitedPrefix), id))
	isAvailableNow := func(directory string) bool { return isAvailable(tx.renames.currentPath(directory, id)) }
	if err != nil || awaited != nil && !slices.ContainsFunc(*awaited, isAvailableNow) {
		return nil, err
	}
	pending, err := tx.parse[Pending](stateBucket, key, value)
	if err != nil || len(pending.Entries) == 0 {
		return nil, tx.store.newCorruptRecordError(stateBucket, key)
	}
	tx.renames.applyToPending(pending)
	pending.Progress, err = tx.loadOr(stateBucket, pending.key(progressPrefix), NotStarted)
	return pending, err
}

// Contents returns the contents that recovery may need.
func (p *Pending) Contents() (contents []fsops.Content) {
	for _, step := range slices.AppendSeq(slices.Concat(p.Batches...), maps.Values(p.Retained)) {
		contents = append(contents, step.Contents()...)
	}
	return contents
}
