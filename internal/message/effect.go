package message

import (
	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/types"
)

// FormatRef describes ref. It names ref's work tree unless that contains dir.
func FormatRef(ref types.RefChange, dir string) string {
	text := EscapeLine(ref.String())
	if dir == "" || !fsops.Within(dir, ref.Root) {
		text += " in " + QuoteName(MakeRelative(ref.Root, dir))
	}
	return text
}

// ListSideEffects returns one phrase for each of effects, with paths relative to dir.
func ListSideEffects(effects types.SideEffects, dir string) (phrases []string) {
	for _, path := range effects.RemovedRepositories {
		phrases = append(phrases, "removed the repository "+QuoteName(MakeRelative(path, dir)))
	}
	for _, path := range effects.Unsaved {
		if vcs.IsInsideMetadata(path) {
			phrases = append(phrases, "changed the repository metadata "+QuoteName(MakeRelative(path, dir)))
		} else {
			phrases = append(phrases, "destroyed "+QuoteName(MakeRelative(path, dir))+" without a saved copy")
		}
	}
	for _, ref := range effects.Refs {
		phrases = append(phrases, FormatRef(ref, dir))
	}
	return phrases
}

// ListOtherEffects returns a few phrases for what stats.Totals does not count, with paths relative to dir.
func ListOtherEffects(stats types.ChangesetStats, dir string) []string {
	const maxSideEffects = 2
	phrases := LimitLines(ListSideEffects(stats.SideEffects, dir), maxSideEffects)
	if stats.Beyond > 0 {
		phrases = append(phrases, FormatCount(stats.Beyond, "path")+" beyond this project")
	}
	if stats.Ignored > 0 {
		phrases = append(phrases, FormatCount(stats.Ignored, "ignored file"))
	}
	if stats.Followed > 0 {
		phrases = append(phrases, FormatCount(stats.Followed, "path")+" followed HEAD")
	}
	return phrases
}
