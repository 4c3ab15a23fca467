package capture

import (
	"cmp"
	"context"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// Request is a call that begins or ends.
type Request types.Capture

// resolveProject sets a missing Project to that of the agent's last prompt or, failing that, to Cwd.
func (r *Request) resolveProject(ctx context.Context, j *txn.Journal) (err error) {
	var location turns.Location
	if r.Project == "" && r.Agent != nil {
		location, err = store.Get(j.Viewer(ctx), func(tx *store.Tx) (turns.Location, error) { return turns.Locate(tx, *r.Agent) })
	}
	r.Project = cmp.Or(r.Project, location.Project, r.Cwd)
	return txn.IgnoreNoJournal(err)
}

// findRoots returns the roots to scan before and after the call.
func (r *Request) findRoots(j *txn.Journal) []snapshot.Root {
	if len(r.Files) > 0 {
		return snapshot.FileRoots(r.Files)
	}
	roots := snapshot.NamedRoots(j, r.Project, r.Effects.Targets)
	if r.Effects.Class == types.OpaqueCall || r.Effects.Class == types.CheckCall || r.Effects.RunsGit || r.destroysDependencies(roots) {
		roots = append(roots, r.findWorkingRoots()...)
	}
	if r.Effects.Class == types.OpaqueCall {
		roots = append(roots, snapshot.ProtectedRoots(j)...)
	}
	return roots
}

// destroysDependencies reports whether the command destroys a directory in its project that is not among roots, as
// dependencies are not. Only a scan of the tree finds that loss, which `--turn last` must not skip.
func (r *Request) destroysDependencies(roots []snapshot.Root) bool {
	return slices.ContainsFunc(r.listDestroyed(), func(path string) bool {
		info, _, _ := fsops.Lstat(path)
		return info.Kind == fsops.Directory && !snapshot.HasRoot(roots, path) && fsops.Within(path, projects.FindRoot(r.Project))
	})
}

// findWorkingRoots returns the trees in which the command runs. In a work tree nested in the project's, that is the nested one alone.
func (r *Request) findWorkingRoots() []snapshot.Root {
	project := r.Project
	if r.Cwd != "" && r.Cwd != project && fsops.Within(r.Cwd, project) {
		if inner := git.Find(r.Cwd); inner != nil && !fsops.Within(project, inner.Root) && git.Find(project) != nil {
			project = inner.Root
		}
	}
	return snapshot.FindTreeRoots(project, append([]string{r.Cwd}, r.Effects.Dirs...)...)
}

// newCall returns the record of the call, in the turn that its agent joins.
func (r *Request) newCall(tx *store.Tx, j *txn.Journal, roots []snapshot.Root) (*Call, error) {
	call := &Call{
		Name: r.Call, Session: r.Session, Client: r.Client, Tool: r.Tool, Command: r.Command, Turn: r.Turn,
		Project: r.Project, Roots: roots, StartTime: j.Now().UnixNano(), PID: r.PID,
		Class: r.Effects.Class, RunsGit: r.Effects.RunsGit,
	}
	if len(r.Files) > 0 {
		call.Class, call.FileTool = types.ExplicitCall, true
		call.Paths, call.Subtrees = slices.Clone(r.Files), slices.Clone(r.Files)
	}
	for _, target := range r.Effects.Targets {
		call.Paths = append(call.Paths, target.Path)
		if target.Recursive {
			call.Subtrees = append(call.Subtrees, target.Path)
		}
	}
	slices.Sort(call.Paths)
	slices.Sort(call.Subtrees)
	if r.Agent == nil {
		return call, nil
	}
	location, err := turns.Join(tx, j.Now(), *r.Agent)
	call.Session, call.Client, call.Subagent, call.Turn = r.Agent.Session, r.Agent.Client, r.Agent.Subagent, location.Turn
	return call, err
}

// listDestroyed returns the paths whose present contents the call deletes or overwrites.
func (r *Request) listDestroyed() (paths []string) {
	for _, target := range r.Effects.Targets {
		if target.Destroys {
			paths = append(paths, target.Path)
		}
	}
	return paths
}
