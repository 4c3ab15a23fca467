package plan

import (
	"errors"
	"fmt"
	"maps"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Obstacle is why a file cannot be modified by the default method.
type Obstacle int

// The obstacles, each with its fallback.
const (
	Pinned   Obstacle = iota + 1 // a rename cannot replace it, so it is rewritten in place
	HeldOpen                     // another program has it open for writing, so it is rewritten in place
	Shared                       // another program has it open, so it is replaced instead of truncated
)

// ObstacleError stops a commit, which is rolled back and planned again with a fallback.
type ObstacleError struct {
	Path     string
	Obstacle Obstacle
}

func (e *ObstacleError) Error() string {
	return fmt.Sprintf("%s is mounted there or open in another program, and cannot be changed", e.Path)
}

// Fallbacks are the alternative methods that earlier attempts at one commit showed to be necessary.
type Fallbacks struct {
	// noDirectoryRenames is set after EXDEV, which OverlayFS returns for every directory of a lower layer.
	noDirectoryRenames bool
	obstacles          map[ObstacleError]bool
}

// AddFor adds the fallback for err, and reports whether it is new.
func (d *Fallbacks) AddFor(err error) bool {
	var obstacleErr *ObstacleError
	switch {
	case fsops.IsCrossDevice(err) && !d.noDirectoryRenames:
		d.noDirectoryRenames = true
	case errors.As(err, &obstacleErr) && !d.obstacles[*obstacleErr]:
		if d.obstacles == nil {
			d.obstacles = map[ObstacleError]bool{}
		}
		d.obstacles[*obstacleErr] = true
	default:
		return false
	}
	return true
}

// ResetOpenWriters makes the next attempt check for open writers again, since one may only have been saving.
func (d *Fallbacks) ResetOpenWriters() {
	maps.DeleteFunc(d.obstacles, func(obstacleErr ObstacleError, _ bool) bool { return obstacleErr.Obstacle == HeldOpen })
}

func (d *Fallbacks) has(path string, obstacle Obstacle) bool {
	return d.obstacles[ObstacleError{Path: path, Obstacle: obstacle}]
}

func (d *Fallbacks) rewrites(path string) bool { return d.has(path, Pinned) || d.has(path, HeldOpen) }

func (d *Fallbacks) avoidRename(step store.Step) bool {
	if step.Kind() == store.Delete {
		return d.noDirectoryRenames && step.Before.Kind == fsops.Directory
	}
	return d.rewrites(step.Path) && CanRewrite(step)
}

// CanRewrite reports whether step can be applied in place, which needs both versions in memory.
func CanRewrite(step store.Step) bool {
	before, after := step.Before, step.After
	return step.Kind() == store.Replace && before.Kind == fsops.File && after.Kind == fsops.File &&
		max(before.Content.Size, after.Content.Size) <= MaxEditable
}

func (b *Builder) noteRewrite(path string) {
	switch fallbacks := &b.overlay.fallbacks; {
	case fallbacks.has(path, HeldOpen):
		b.AddNotice("%s was rewritten in place, because another program has it open for writing.", path)
	case fallbacks.has(path, Pinned):
		b.AddNotice("%s was rewritten in place, because a rename cannot replace it.", path)
	}
}
