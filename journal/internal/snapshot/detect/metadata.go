package detect

import (
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/internal/history"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
)

// addRepositoryStep records that the metadata directory at path was removed, replaced or made unusable.
func (c *comparison) addRepositoryStep(path string) {
	step := store.Step{Path: fsops.Parent(path), Repository: true}
	if name := filepath.Base(path); name != vcs.GitName {
		step.RepositoryName = name
	}
	c.repositorySteps = append(c.repositorySteps, step)
}

// compareMetadata lists the changes inside the usable metadata directory dir.
func (c *comparison) compareMetadata(dir string, before, after *snapshot.Node) {
	snapshot.Pair{Path: dir, Before: before.WithTree(before.Tree), After: after.WithTree(after.Tree)}.Walk(func(p snapshot.Pair) bool {
		switch relative := fsops.Relative(p.Path, dir); {
		case vcs.IsDerived(relative):
		case !vcs.IsSetting(p.Path, dir):
			if p.Path != dir && p.Before.State.Exists() {
				c.ChangedMetadata = append(c.ChangedMetadata, p.Path)
			}
		case c.hasStep(p.Path):
			return false
		case p.Before.IsDirectory() || p.After.IsDirectory() || p.Before.State.Equal(p.After.State):
		case relative != "config" || !c.areConfigsEquivalent(p.Before.State.Content, p.After.State.Content):
			c.ChangedSettings = append(c.ChangedSettings, p.Path)
		}
		return true
	})
}

// hasStep reports whether the change to the setting at path has a step already, as it does if a call names the setting.
func (c *comparison) hasStep(path string) bool {
	isOnPath := func(step *history.RecordedStep) bool { return step.Path == path }
	return slices.ContainsFunc(c.detector.roots, func(r *scannedRoot) bool {
		return r.Path == path && r.Base != nil || slices.ContainsFunc(r.steps, isOnPath)
	})
}

// areConfigsEquivalent compares two git configurations. One that cannot be read counts as different.
func (c *comparison) areConfigsEquivalent(before, after fsops.Content) bool {
	old, oldErr := c.detector.readContent(before)
	current, err := c.detector.readContent(after)
	return oldErr == nil && err == nil && vcs.StripUpstreams(string(old)) == vcs.StripUpstreams(string(current))
}
