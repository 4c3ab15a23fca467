package review

import (
	"bytes"
	"context"
	"hash/maphash"
	"slices"

	"undofs/internal/diff"
	"undofs/journal/types"
)

// maxRenameCandidates bounds the deleted and created files whose contents are compared.
const maxRenameCandidates = 400

// pairRenames sets c.files. A deleted and a created file that share at least half of their lines
// are one renamed file: a scan sees no move if the command that renames a file also rewrites it.
func (c *changeset) pairRenames(ctx context.Context) error {
	byAction := map[types.Action][]*file{}
	for _, source := range c.Files {
		f := &file{FileDiff: *source, sources: []*types.FileDiff{source}}
		if c.files = append(c.files, f); f.Added+f.Removed > 0 {
			byAction[f.Action] = append(byAction[f.Action], f)
		}
	}
	deleted, created := byAction[types.Deleted], byAction[types.Created]
	if min(len(deleted), len(created)) == 0 || len(deleted)+len(created) > maxRenameCandidates {
		return nil
	}
	lineSets, seed := map[*file]map[uint64]bool{}, maphash.MakeSeed()
	for _, f := range slices.Concat(deleted, created) {
		patches, err := c.readPatches(ctx, f)
		if err != nil {
			return err
		}
		lineSets[f] = map[uint64]bool{}
		for line := range diff.SplitLines(slices.Concat(patches[0].Old, patches[len(patches)-1].New)) {
			lineSets[f][maphash.Bytes(seed, bytes.TrimSpace(line))] = true
		}
	}
	for _, f := range created {
		source := findMostSimilar(f, deleted, lineSets)
		if source == nil {
			continue
		}
		delete(lineSets, source)
		c.files = slices.DeleteFunc(c.files, func(other *file) bool { return other == source })
		f.sources = append(source.sources, f.sources...)
		f.OldPath, f.Action, f.Changes = source.OldPath, types.Moved, slices.Concat(source.Changes, f.Changes)
		f.Ignored = f.Ignored || source.Ignored
		patches, err := c.readPatches(ctx, f)
		if err != nil {
			return err
		}
		f.Added, f.Removed = diff.Lines(patches[0].Text()).Stat()
	}
	return nil
}

// findMostSimilar returns the candidate that shares the most lines with f, if that is at least half of each.
func findMostSimilar(f *file, candidates []*file, lineSets map[*file]map[uint64]bool) (best *file) {
	bestCount := 0
	for _, candidate := range candidates {
		count := 0
		for line := range lineSets[candidate] {
			if lineSets[f][line] {
				count++
			}
		}
		if count > bestCount && 2*count >= max(len(lineSets[f]), len(lineSets[candidate])) {
			best, bestCount = candidate, count
		}
	}
	return best
}

// readPatches returns the patches of f. A paired rename has one, without decisions on hunks.
func (c *changeset) readPatches(ctx context.Context, f *file) ([]types.ReviewPatch, error) {
	patches, err := c.ReadPatches(ctx, f.sources[0])
	if len(f.sources) == 1 || err != nil {
		return patches, err
	}
	created, err := c.ReadPatches(ctx, f.sources[1])
	if err != nil {
		return nil, err
	}
	whole := created[len(created)-1].FilePatch
	whole.OldPath, whole.Before, whole.Old = patches[0].OldPath, patches[0].Before, patches[0].Old
	return []types.ReviewPatch{{FilePatch: whole}}, nil
}
