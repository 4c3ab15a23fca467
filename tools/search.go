package tools

import (
	"cmp"
	"fmt"
	"strings"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/glob"
	"undofs/internal/grep"
	"undofs/internal/message"
	"undofs/internal/search"
	"undofs/internal/vcs"
)

type contentSearchArguments struct {
	pathArgument
	Pattern    string `json:"pattern" jsonschema:"A regular expression (RE2), matched line by line"`
	Literal    bool   `json:"literal,omitempty" jsonschema:"Take pattern as plain text"`
	IgnoreCase bool   `json:"ignoreCase,omitempty"`
	Glob       string `json:"glob,omitempty" jsonschema:"Only files that match, such as *.go or src/**/*.ts"`
	excludeArgument
	Context        int    `json:"context,omitempty" min:"0" jsonschema:"Lines to show around each match"`
	Limit          int    `json:"limit,omitempty" min:"1" jsonschema:"How many matching lines; 200 by default, within 32 KB"`
	Skip           int    `json:"skip,omitempty" min:"0" jsonschema:"How many matching lines to skip, to page"`
	IncludeIgnored bool   `json:"includeIgnored,omitempty" jsonschema:"Also search what git ignores"`
	Encoding       string `json:"encoding,omitempty" jsonschema:"The encoding of the files that are not UTF-8, such as shift_jis"`
}

const (
	defaultMatches = 200
	shownWidth     = 1000
	maxNamedFiles  = 10
)

func newSearchContentTool() *tool {
	return newTool(toolInfo{
		name: "search_content", title: "Search Content", readOnly: true, returnsContents: true, budgeted: true,
		description: "Search the text in a file, or in the files under a directory. Prints path:line:text. Skips binary files, .git and what git ignores.",
		narrowHint:  "Lower limit or context, or use a narrower pattern, glob or path.",
	}, func(c *call, args contentSearchArguments) (*reply, error) {
		pattern, err := grep.Compile(args.Pattern, args.Literal, args.IgnoreCase)
		if err != nil {
			return nil, err
		}
		paths, unread, err := c.listFilesToSearch(args)
		if err != nil {
			return nil, err
		}
		maxLines := c.replyCapacity() / 16 // that fit in a reply
		page := hitPage{skip: args.Skip, limit: min(cmp.Or(args.Limit, defaultMatches), maxLines), context: min(args.Context, maxLines)}
		hits, err := search.Search{
			Pattern: pattern, Encoding: args.Encoding, Context: page.context, Limit: page.skip + page.limit + 1, Width: shownWidth + 1,
		}.Run(c.ctx, paths)
		if err != nil {
			return nil, err
		}
		r := &reply{unbudgeted: args.Limit > defaultMatches}
		noteUnsearched(r, hits, unread)
		if len(paths) == 0 && args.Glob != "" {
			r.addNotice("No file matches glob. One with a slash is matched from path; start it with **/ for any depth.")
		}
		page.remaining = c.remainingBudget(r)
		if r.unbudgeted {
			page.remaining = c.replyCapacity()
		}
		r.continuation = page.write(hits)
		r.text = cmp.Or(strings.Join(page.lines, "\n"), noMatches)
		return r, nil
	})
}

func (c *call) listFilesToSearch(args contentSearchArguments) (paths, unread []string, err error) {
	only, globErr := glob.CompileAnyDepth(cmp.Or(args.Glob, "*"))
	skip, skipErr := args.compileSkip()
	path, pathErr := c.resolve(args.Path)
	if err := cmp.Or(globErr, skipErr, pathErr); err != nil {
		return nil, nil, err
	}
	info, _, err := fsops.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if info.Kind != fsops.Directory {
		return []string{path}, nil, fsops.CheckRegular("search", path, info.Kind)
	}
	walk := fsops.Walk{Skip: func(l *fsops.Listing, entry fsops.Entry) bool {
		searchable := entry.Kind == fsops.Directory || entry.Kind == fsops.File && (args.Glob == "" || only.Match(l.Prefix, entry.Name))
		return !searchable || vcs.IsMetadataName(entry.Name) || skip(l, entry)
	}}
	if !args.IncludeIgnored {
		walk = c.skipIgnored(walk, path)
	}
	rootListing, err := c.walk(path, walk)
	if err != nil {
		return nil, nil, err
	}
	for directory, entry := range rootListing.All() {
		if entry.Kind == fsops.File {
			paths = append(paths, fsops.Join(directory.Path, entry.Name))
		}
	}
	return paths, listUnreadableDirectories(rootListing), nil
}

// skipIgnored makes a walk from start also skip what git ignores.
func (c *call) skipIgnored(walk fsops.Walk, start string) fsops.Walk {
	root := start
	for parent := fsops.Parent(root); parent != root && c.boundary.IsVisible(parent); parent = fsops.Parent(root) {
		root = parent
	}
	ignores := git.NewIgnores(root)
	ignores.IsVisible = c.boundary.IsVisible
	ignores.StartAt(start)
	skip := walk.Skip
	walk.List = ignores.List
	walk.Skip = func(l *fsops.Listing, entry fsops.Entry) bool {
		return skip(l, entry) || ignores.Ignored(fsops.Join(l.Path, entry.Name), entry.Kind)
	}
	return walk
}

// noteUnsearched adds notices for the paths that may contain more matches.
func noteUnsearched(r *reply, hits []search.Hits, unread []string) {
	var undecoded []string
	for _, file := range hits {
		if file.Err != nil {
			unread = append(unread, fmt.Sprintf("%s (%s)", message.QuoteName(file.Path), fsops.ErrorCode(file.Err)))
		} else if file.NeedsEncoding {
			undecoded = append(undecoded, message.QuoteName(file.Path))
		}
	}
	if len(unread) > 0 {
		r.addNotice(fmt.Sprintf("The search is incomplete: %s could not be read:\n%s",
			message.FormatCount(len(unread), "path"), joinFirstLines(unread)))
	}
	if len(undecoded) > 0 {
		r.addNotice(fmt.Sprintf("The search may be incomplete: %s could not be read as text without the right `encoding` "+
			"(such as windows-1252, shift_jis, gbk or utf-16le):\n%s", message.FormatCount(len(undecoded), "file"), joinFirstLines(undecoded)))
	}
}

func joinFirstLines(lines []string) string {
	if len(lines) <= maxNamedFiles {
		return strings.Join(lines, "\n")
	}
	return fmt.Sprintf("%s\nand %d more", strings.Join(lines[:maxNamedFiles], "\n"), len(lines)-maxNamedFiles)
}

// A hitPage prints as grep does: context lines have dashes for colons, and -- separates groups.
type hitPage struct {
	skip, limit int // in matching lines
	context     int
	remaining   int // bytes

	lines []string
	shown int // matching lines
}

// write prints the hits that belong on the page, and says how to get those after them.
func (p *hitPage) write(hits []search.Hits) (continuation string) {
	toSkip := p.skip
	for _, file := range hits {
		var lines []grep.Line
		lines, toSkip = skipMatches(file.Lines, toSkip, p.context)
		lastMatch := -p.context - 1
		for i, line := range lines {
			printed := formatHit(file.Path, line)
			if startsGroup := i == 0 || line.Number > lines[i-1].Number+1; startsGroup && p.context > 0 && len(p.lines) > 0 {
				printed = "--\n" + printed
			}
			p.remaining -= encodedLength(printed + "\n")
			switch {
			case p.shown == p.limit && (line.Match || line.Number > lastMatch+p.context):
				return fmt.Sprintf("There are more matches than these %d. For the next, set skip to %d; or raise limit, or narrow the search.",
					p.shown, p.skip+p.shown)
			case p.remaining < 0 && p.shown == 0:
				return "The reply was full before its first match: lower context."
			case p.remaining < 0:
				return fmt.Sprintf("The reply is full. For any more matches, set skip to %d; or lower context, or narrow the search.",
					p.skip+p.shown)
			case line.Match:
				lastMatch = line.Number
				p.shown++
			}
			p.lines = append(p.lines, printed)
		}
	}
	if p.shown == 0 && toSkip < p.skip {
		return fmt.Sprintf("skip exceeds all %s.", message.FormatCount(p.skip-toSkip, "matching line"))
	}
	return ""
}

// skipMatches drops up to n matches with their context, and returns how many are still to be dropped.
func skipMatches(lines []grep.Line, n, context int) ([]grep.Line, int) {
	start := 0
	for i, line := range lines {
		if line.Match && n == 0 {
			return lines[max(start, i-context):], 0
		}
		if line.Match {
			n--
			start = i + 1
		}
	}
	return nil, n
}

func formatHit(path string, line grep.Line) string {
	separator, shown := '-', string(line.Text)
	if line.Match {
		separator = ':'
	}
	if len(shown) > shownWidth {
		shown = strings.ToValidUTF8(shown[:shownWidth], "") + " [line truncated]"
	}
	return fmt.Sprintf("%s%c%d%c%s", message.QuoteName(path), separator, line.Number, separator, shown)
}
