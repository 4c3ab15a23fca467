package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"undofs/fsops"
	"undofs/internal/cli/terminal"
	"undofs/internal/git"
	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

// findPatchRoot returns the base directory of a patch's paths: the root of the work tree that
// contains dir, or else dir. In a work tree, git apply silently skips paths that are relative to dir.
func findPatchRoot(dir string) string {
	if repo := git.Find(dir); repo != nil {
		return repo.Root
	}
	return dir
}

// newDisplayStyle returns the style in which a person reads diff. Paths start at the
// current directory or, if diff reaches beyond that, at the root of the work tree.
func (e *env) newDisplayStyle(diff *journal.Diff) journal.PatchStyle {
	isBeyond := func(file *types.FileDiff) bool {
		return !fsops.Within(file.Path, e.cwd) || !fsops.Within(file.OldPath, e.cwd)
	}
	if slices.ContainsFunc(diff.Files, isBeyond) {
		return journal.PatchStyle{Dir: findPatchRoot(e.cwd)}
	}
	return journal.PatchStyle{Dir: e.cwd}
}

// writePatch prints a diff, in color on a terminal.
func (e *env) writePatch(ctx context.Context, diff *journal.Diff, style journal.PatchStyle) error {
	notes, err := diff.WritePatch(ctx, e.Out.NewPatchWriter(), style)
	e.Warn(notes...)
	return err
}

// printResultDiff prints the diff of a successful undo or restore, so an error here is only a warning.
// With --stat, or if the patch would exceed about one screen of a terminal, it prints the stat instead.
func (e *env) printResultDiff(ctx context.Context, diff *journal.Diff) (isSummary bool) {
	const maxDiffLines, linesAroundHunk, maxFiles = 80, 8, 30
	var err error
	if e.stat || e.Out.Interactive {
		err = diff.CountLines(ctx)
		totals := diff.Totals()
		isSummary = e.stat || totals.Files > 0 && totals.Added+totals.Removed+linesAroundHunk*len(diff.Files) > maxDiffLines
	}
	style := e.newDisplayStyle(diff)
	if isSummary {
		for _, file := range diff.Files {
			if file.Kind == fsops.Directory && file.OldPath != file.Path { // its files have no entries
				e.Out.Println(" " + message.QuoteName(style.Name(file.OldPath)+"/") + " => " + message.QuoteName(style.Name(file.Path)+"/"))
			}
		}
		e.writeStat(diff, style, maxFiles)
	} else {
		err = e.writePatch(ctx, diff, style)
	}
	if err != nil {
		e.Warn("the diff cannot be shown: " + message.AddHint(err).Error())
	}
	return isSummary
}

// sortFilesByName returns diff's files and symlinks, sorted by path. Like git, it omits directories.
func sortFilesByName(diff *journal.Diff) []*types.FileDiff {
	files := slices.DeleteFunc(slices.Clone(diff.Files), func(file *types.FileDiff) bool { return file.Kind == fsops.Directory })
	slices.SortStableFunc(files, comparePaths)
	return files
}

func comparePaths(a, b *types.FileDiff) int { return cmp.Compare(a.Path, b.Path) }

// writeStat prints a diff with exact line counts as `git diff --stat` does. It lists up to maxFiles files; 0 is no limit.
func (e *env) writeStat(diff *journal.Diff, style journal.PatchStyle, maxFiles int) {
	const maxBarWidth = 40
	files := sortFilesByName(diff)
	if len(files) == 0 {
		return
	}
	listed := files[:min(len(files), cmp.Or(maxFiles, len(files)))]
	largest := maxBarWidth
	for _, file := range listed {
		largest = max(largest, file.Added+file.Removed)
	}
	bar := func(color terminal.Style, mark string, lines int) string {
		return e.Out.Paint(color, strings.Repeat(mark, max(lines*maxBarWidth/largest, min(lines, 1))))
	}
	table := terminal.Table{Separator: " ", RightAligned: []int{2}}
	for _, file := range listed {
		name := message.QuoteName(style.Name(file.Path))
		if file.OldPath != file.Path {
			name = message.QuoteName(style.Name(file.OldPath)) + " => " + name
		}
		table.Add(" "+name, "|", strconv.Itoa(file.Added+file.Removed),
			bar(terminal.Green, "+", file.Added)+bar(terminal.Red, "-", file.Removed))
	}
	table.Write(e.Out)
	if len(listed) < len(files) {
		e.Out.Printlnf(" and %d more", len(files)-len(listed))
	}
	totals := diff.Totals()
	summary := " " + formatPlainCount(totals.Files, "file") + " changed"
	if totals.Added > 0 {
		summary += ", " + formatPlainCount(totals.Added, "insertion") + "(+)"
	}
	if totals.Removed > 0 {
		summary += ", " + formatPlainCount(totals.Removed, "deletion") + "(-)"
	}
	e.Out.Println(summary)
}

// formatPlainCount omits thousands separators, so that parsers of git's summary line accept it.
func formatPlainCount(n int, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(n, noun, ""))
}
