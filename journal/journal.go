package journal

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"undofs/fsops"
	"undofs/internal/config"
	"undofs/journal/internal/capture"
	"undofs/journal/internal/gc"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// DefaultLimits apply where [Options] sets none.
var DefaultLimits = types.Limits{
	SavedBytes:   2 << 30,
	CapturedFile: 256 << 20,
	WalkEntries:  1_000_000,
	LockWait:     30 * time.Second,
	KeepFor:      90 * 24 * time.Hour,
	KeepBytes:    5 << 30,
}

// Options configure a journal. The zero value is suitable for most uses.
type Options struct {
	// Limits apply to this process, and take precedence over Defaults.
	types.Limits
	// Defaults are the limits of the user's configuration file. They take precedence over [DefaultLimits].
	Defaults types.Limits
	// Exclude lists globs of paths whose contents are never saved. A relative glob matches at any depth.
	Exclude []string
	// Protect lists absolute paths that are saved around every command whose effects are unknown.
	Protect []string
	// Disk performs every write to the filesystem. Tests use it to inject faults.
	Disk fsops.Disk
	// Now replaces [time.Now].
	Now func() time.Time
}

// Journal is the record of changes in one state directory. It is safe for concurrent use.
type Journal struct{ core *txn.Journal }

// Open returns the journal in dir. Nothing is read or created until it is needed.
func Open(dir string, options Options) (*Journal, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	exclude, err := config.CompileGlobs(options.Exclude)
	if err != nil {
		return nil, err
	}
	core := &txn.Journal{
		Dir:       fsops.Canonical(dir),
		Limits:    options.Or(options.Defaults).Or(DefaultLimits),
		Overrides: options.Limits,
		Exclude:   exclude,
		Protect:   options.Protect,
		Disk:      options.Disk,
		Now:       options.Now,
	}
	if core.Now == nil {
		core.Now = time.Now
	}
	core.Renamed = gc.FollowRename
	core.Upgrade = capture.ConvertFormat1
	core.Store = store.New(core.Dir, core.Limits.LockWait, core.Disk)
	return &Journal{core}, nil
}

// Close finishes background work. Every acknowledged change is durable without it.
func (j *Journal) Close() { j.core.Store.Close() }

// Fingerprint returns a value that changes when any process writes to the journal, and
// possibly at other times. It takes no lock, and is cheap enough to poll.
func (j *Journal) Fingerprint() string { return j.core.Store.Fingerprint() }

// Dir returns the state directory.
func (j *Journal) Dir() string { return j.core.Dir }

// Limits returns the limits in force.
func (j *Journal) Limits() types.Limits { return j.core.Limits }

// Boundary returns the boundary that rules describe, excluding the state directory.
func (j *Journal) Boundary(rules fsops.Rules) (*fsops.Boundary, error) {
	rules.Private = cmp.Or(rules.Private, j.core.Dir)
	return fsops.NewBoundary(rules)
}

// Recover completes or rolls back a change that a dead process left unfinished. Every
// other method does this too. A program calls it before reading files directly.
func (j *Journal) Recover(ctx context.Context) error { return j.core.Recover(ctx) }
