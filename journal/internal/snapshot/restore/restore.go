// Package restore sets a file or directory to its state at an earlier revision, or writes a copy of that state.
package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/detect"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Result is the outcome of a restore.
type Result struct {
	// Change is nil if there was nothing to change.
	Change *txn.Result
	// Skipped lists what was not saved at the revision, or is not saved now, and is therefore unchanged.
	Skipped []types.UnsavedPath
	// Found is what the scan before the restore recorded.
	Found types.ScanResult
}

var errNoChange = errors.New("nothing to change")

// Run records the current state of the path, and then restores it as one change.
func Run(ctx context.Context, j *txn.Journal, origin types.Origin, request types.Restore) (*Result, error) {
	if err := request.Boundary.Check(request.Path, fsops.Read); err != nil {
		return nil, err
	}
	metadata := vcs.FindMetadata(fsops.Parent(request.Path))
	if metadata != "" && !vcs.IsSetting(request.Path, metadata) {
		return nil, fmt.Errorf("%s is inside the repository metadata %s, which is restored only as a whole", request.Path, metadata)
	}
	reader := snapshot.NewReader(ctx, j.Viewer(ctx))
	p := &planner{Restore: request, target: request.Path, reader: reader, past: reader.NewView(nil), current: reader.NewView(nil)}
	if err := p.loadViews(ctx, j); err != nil {
		return nil, err
	}
	job := &txn.Job{Context: ctx, Origin: origin, Boundary: request.Boundary, DryRun: request.DryRun, Build: p.planRestore}
	job.Tool = types.RestoreTool
	err := j.View(ctx, func(tx *store.Tx) error {
		reader.Viewer = tx.View
		j.CommitIn(tx, job)
		return job.Err
	})
	if err != nil && !errors.Is(err, errNoChange) {
		return nil, err
	}
	p.Change = job.Result
	return &p.Result, nil
}

// loadViews loads the past and current states of the path and, if it belongs to a database, of the other members.
func (p *planner) loadViews(ctx context.Context, j *txn.Journal) error {
	at, scanned := snapshot.GetPosition(p.At), map[string]*snapshot.Snapshot{}
	load := func(path string) (err error) {
		past, base := p.reader.LoadView(path, at)
		root := snapshot.Root{Path: path}
		if base != nil {
			root = snapshot.Root{Path: base.Root, Kind: base.Kind}
		} else if err := p.reader.CheckInferable(path, at); err != nil {
			return err
		}
		if scanned[root.Path] == nil && (p.Into == "" || base == nil) {
			scanned[root.Path], err = p.scanCurrent(ctx, j, root)
		}
		if base == nil {
			past = p.reader.InferView(path, at, scanned[root.Path])
		}
		past.MergeInnerRoots(path, base.Position(), at)
		p.past.Merge(past, path)
		p.current.Merge(p.reader.NewView(scanned[root.Path]), path)
		return err
	}
	if err := load(p.Path); err != nil {
		return err
	}
	for _, member := range p.listMembers(p.Path) {
		err := load(member)
		if _, isNotScanned := errors.AsType[*types.NotScannedError](err); err != nil && !isNotScanned {
			return err
		}
	}
	err := p.selectTarget()
	return cmp.Or(p.reader.Err(), err)
}

// scanCurrent returns the current state of root. A dry run does not record it.
func (p *planner) scanCurrent(ctx context.Context, j *txn.Journal, root snapshot.Root) (current *snapshot.Snapshot, err error) {
	roots := []snapshot.Root{root}
	if p.DryRun {
		err = detect.Run(ctx, j, detect.Request{
			Select: func(*store.Tx) (detect.Selection, error) { return detect.Selection{Roots: roots}, nil },
			Record: func(tx *store.Tx, result *detect.Result) error {
				current = result.Snapshots[0]
				return tx.Commit()
			},
		})
		return current, err
	}
	if p.Found, err = capture.Scan(ctx, j, roots); err != nil {
		return nil, err
	}
	return store.Get(j.Viewer(ctx), func(tx *store.Tx) (*snapshot.Snapshot, error) {
		return snapshot.FindLast(tx, root.Path, snapshot.Latest)
	})
}
