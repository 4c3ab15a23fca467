package scan

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/home"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Target is a root to scan, which need not exist.
type Target struct {
	snapshot.Root
	// Base is the last snapshot that covers the root, or nil.
	Base *snapshot.Snapshot
	// Index is from an earlier scan that covered the root, or nil. The journal must have every content that it refers to.
	// [Run] replaces it unless it is up to date, with nil if the root is no directory.
	Index *Index

	// The remaining fields are the results of [Run].

	Item snapshot.Item
	// Ignores has the ignore rules and the work trees that the scan encountered.
	Ignores *git.Ignores
	// Unsaved lists what a limit or an error kept from being saved, unless Base has the same.
	Unsaved []types.UnsavedPath
}

// sharedState is what the scanners of one [Run] have in common.
type sharedState struct {
	ctx              context.Context
	journal          *txn.Journal
	reader           *snapshot.Reader
	saver            *store.Saver
	tombstones       *snapshot.Tombstones
	clock            int64     // [fsops.FileClock] at the start
	deadline         time.Time // for measuring the roots that are saved whole
	home             string
	credentials      home.Credentials
	listMappedInodes func() map[uint64]bool
	// databases has the consistent reads so far, by primary path, since each member may be a root of its own.
	databases map[string][]*entryRead
}

// scanner scans one target.
type scanner struct {
	*sharedState
	*Target
	base *snapshot.View
	// maxFileBytes is the size of the largest file that is saved, and largeFileReason is why a larger one is not.
	maxFileBytes    int64
	largeFileReason types.UnsavedReason
	// parent stands for the directory that contains the root, and has the root as its only entry.
	parent *directory
}

// Run scans the targets, and passes the new contents to saver. clock is the current [fsops.FileClock].
func Run(ctx context.Context, j *txn.Journal, reader *snapshot.Reader, saver *store.Saver, clock int64, targets []*Target) error {
	shared := &sharedState{
		ctx: ctx, journal: j, reader: reader, saver: saver, clock: clock, deadline: time.Now().Add(measurementTimeout),
		home: home.Dir(), credentials: home.FindCredentials(), databases: map[string][]*entryRead{},
		tombstones: reader.LoadTombstones(), listMappedInodes: sync.OnceValue(fsops.ListMappedInodes),
	}
	scanners := make([]*scanner, len(targets))
	for i, target := range targets {
		scanners[i] = newScanner(shared, target)
		scanners[i].walkRoot()
	}
	applySharedLimit(scanners, j.Limits.SavedBytes)
	if ctx.Err() != nil {
		return context.Cause(ctx) // the walks are incomplete
	}
	for _, s := range scanners {
		if err := s.readRoot(); err != nil {
			return err
		}
	}
	return nil
}

func newScanner(shared *sharedState, target *Target) *scanner {
	if target.Index != nil && target.Index.Exclude != shared.journal.Exclude.String() {
		target.Index = nil
	}
	target.Ignores = git.NewIgnores(target.Path)
	s := &scanner{
		sharedState: shared, Target: target, base: shared.reader.NewView(target.Base),
		maxFileBytes: shared.journal.Limits.CapturedFile, largeFileReason: types.LargeFile,
		parent: &directory{path: fsops.Parent(target.Path)},
	}
	if target.Kind.IsSavedWhole() {
		s.maxFileBytes, s.largeFileReason = shared.journal.Limits.SavedBytes, types.OverSavedBytes
	}
	return s
}

func (s *scanner) walkRoot() {
	info, _, _ := fsops.Lstat(s.Path)
	name := filepath.Base(s.Path)
	if s.Path == s.parent.path {
		name = "." // a volume's root is its own parent
	}
	s.parent.unread = []unreadEntry{newUnreadEntry(name, &info)}
	if info.Kind == fsops.Directory {
		s.Ignores.StartAt(s.Path)
		root := s.newDirectory(nil, s.Path, name, &info)
		s.classifyRoot(root)
		s.parent.subdirectories = []*directory{root}
		s.walk(root)
	}
}

func (s *scanner) readRoot() error {
	var changed []*directory
	for _, root := range s.parent.subdirectories {
		changed = root.appendChanged(nil)
	}
	changed = append(changed, s.parent)
	s.allocateSavedBytes(changed)
	err := s.readDirectories(changed)
	s.updateIndex()
	return err
}
