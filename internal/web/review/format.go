package review

import (
	"cmp"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

// fileSummary is a file in any list.
type fileSummary struct {
	Name        string       `json:"name"`
	From        string       `json:"from,omitempty"`
	IsDirectory bool         `json:"isFolder"`
	Action      types.Action `json:"action"`
	Added       int          `json:"added"`
	Removed     int          `json:"removed"`
}

func (s *Server) summarizeFile(f types.FileDiff) fileSummary {
	summary := fileSummary{
		Name: s.formatPath(f.Path), IsDirectory: f.Kind == fsops.Directory, Action: f.Action, Added: f.Added, Removed: f.Removed,
	}
	if f.OldPath != f.Path {
		summary.From = s.formatPath(f.OldPath)
	}
	return summary
}

// formatPath returns path for display.
func (s *Server) formatPath(path string) string {
	return message.EscapeLine(message.MakeRelative(path, s.Dir))
}

// listPaths returns the paths that changes touched, sorted.
func listPaths(changes ...*types.Change) (paths []string) {
	for _, change := range changes {
		for _, file := range change.Files {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// formatList names the first namedCount of paths, and counts the others.
func formatList(paths []string, namedCount int, format func(path string) string) string {
	return strings.Join(message.FormatList(paths, namedCount, format), ", ")
}

const titleLength = 300

func formatTitle(change *types.Change) string {
	return message.FormatTitle(cmp.Or(change.Prompt, change.Command, change.Tool), titleLength)
}

func formatExcerpt(lines string) string {
	const maxLength = 2000
	return message.Escape(message.Truncate(strings.TrimRight(strings.ReplaceAll(lines, "\r\n", "\n"), "\r\n"), maxLength))
}

func escapeAll(texts []string) []string { return message.FormatList(texts, 0, message.Escape) }
