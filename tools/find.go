package tools

import (
	"cmp"
	"fmt"
	"strings"

	"undofs/fsops"
	"undofs/internal/glob"
	"undofs/internal/message"
)

const noMatches = "No matches found"

type nameSearchArguments struct {
	pathArgument
	Pattern string `json:"pattern" jsonschema:"A glob over paths relative to path: *.go matches directly in it, **/*.go at any depth"`
	excludeArgument
}

func newSearchFilesTool() *tool {
	return newTool(toolInfo{
		name: "search_files", title: "Search Files", readOnly: true,
		description: "Find files and directories by name, and return their full paths. For what is in files, use search_content.",
		narrowHint:  "Use a narrower pattern or path, or add excludePatterns.",
	}, func(c *call, args nameSearchArguments) (*reply, error) {
		pattern, patternErr := glob.Compile(args.Pattern)
		skip, skipErr := args.compileSkip()
		if err := cmp.Or(patternErr, skipErr); err != nil {
			return nil, err
		}
		found, unread, err := c.findPaths(args.Path, pattern, skip)
		if err != nil {
			return nil, err
		}
		r := &reply{text: cmp.Or(strings.Join(found, "\n"), noMatches)}
		if len(unread) > 0 {
			r.text += fmt.Sprintf("\n\nThe search is incomplete: %s could not be read, and any matches inside are missing:\n%s",
				message.FormatCount(len(unread), "directory"), strings.Join(unread, "\n"))
		}
		if len(found) == 0 {
			r.addNotice(c.suggestAnyDepth(args, skip))
		}
		return r, nil
	})
}

// suggestAnyDepth returns a hint if a pattern with no matches would match in a subdirectory.
func (c *call) suggestAnyDepth(args nameSearchArguments, skip func(*fsops.Listing, fsops.Entry) bool) string {
	if strings.HasPrefix(args.Pattern, "**/") {
		return ""
	}
	deeper := "**/" + args.Pattern
	pattern, err := glob.Compile(deeper)
	if err != nil {
		return ""
	}
	found, _, _ := c.findPaths(args.Path, pattern, skip) // the hint is optional
	if len(found) == 0 {
		return ""
	}
	return fmt.Sprintf("A pattern is matched from path, and * does not cross a slash. At any depth, %s matches %s.",
		deeper, message.FormatCount(len(found), "path"))
}

// findPaths returns the paths under a directory that match, and the directories that could not be read.
func (c *call) findPaths(requested string, pattern glob.Pattern, skip func(*fsops.Listing, fsops.Entry) bool) (found, unread []string, err error) {
	rootListing, err := c.walk(requested, fsops.Walk{Skip: func(l *fsops.Listing, entry fsops.Entry) bool {
		// Directories stay in the walk, whether or not they match.
		return skip(l, entry) || entry.Kind != fsops.Directory && !pattern.Match(l.Prefix, entry.Name)
	}})
	if err != nil {
		return nil, nil, err
	}
	for directory, entry := range rootListing.All() {
		path := fsops.Join(directory.Path, entry.Name)
		if entry.Kind == fsops.Symlink {
			if _, err := c.resolve(path); err != nil {
				continue
			}
		}
		if entry.Kind != fsops.Directory || pattern.Match(directory.Prefix, entry.Name) {
			found = append(found, path)
		}
	}
	return found, listUnreadableDirectories(rootListing), nil
}

func listUnreadableDirectories(rootListing *fsops.Listing) (unread []string) {
	for _, entry := range rootListing.All() {
		if entry.Listing != nil && entry.Listing.Err != nil {
			unread = append(unread, fmt.Sprintf("%s (%s)", entry.Listing.Path, fsops.ErrorCode(entry.Listing.Err)))
		}
	}
	return unread
}
