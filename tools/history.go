package tools

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"undofs/internal/message"
	"undofs/internal/vcs"
	"undofs/journal/types"
)

func newHistoryTool() *tool {
	type arguments struct {
		Path     string `json:"path,omitempty" jsonschema:"Only changes at or under this path"`
		Session  label  `json:"session,omitempty" jsonschema:"A session's id, or current"`
		Turn     label  `json:"turn,omitempty" jsonschema:"The changes of these prompts: last, 3, 3..5, 3.. or 3,5"`
		Limit    int    `json:"limit,omitempty" min:"1" jsonschema:"How many changes; 20 by default"`
		Before   int64  `json:"before,omitempty" min:"1" jsonschema:"Only changes older than this id, to page"`
		Diff     bool   `json:"diff,omitempty" jsonschema:"Include the diffs"`
		Commands bool   `json:"commands,omitempty" jsonschema:"Also list commands that changed no file"`
		ID       int64  `json:"id,omitempty" min:"1" jsonschema:"One change, with its diff"`
	}
	return newTool(toolInfo{
		name: "history", title: "History", readOnly: true, returnsContents: true, withholdsIgnored: true, budgeted: true,
		description: "List recorded changes, newest first, from every session, with their ids for undo.",
		narrowHint:  "Lower limit and page with before, or give path.",
	}, func(c *call, args arguments) (*reply, error) {
		scope, err := c.scope(selectorArguments{path: args.Path, session: args.Session, turn: args.Turn})
		if err != nil {
			return nil, err
		}
		if args.ID != 0 {
			change, err := c.Journal.Change(c.ctx, scope, uint64(args.ID))
			if err != nil {
				return nil, err
			}
			return c.listChanges(historyPage{changes: []*types.Change{change}, diffs: true}), nil
		}
		limit := cmp.Or(args.Limit, 20)
		changes, err := c.Journal.History(c.ctx, types.Query{
			Scope: scope, Before: uint64(args.Before), Limit: limit + 1, IncludeCommands: args.Commands,
		})
		if err != nil {
			return nil, err
		}
		return c.listChanges(historyPage{
			changes: changes[:min(len(changes), limit)], more: len(changes) > limit, diffs: args.Diff, hasExplicitLimit: args.Limit != 0,
		}), nil
	})
}

// historyPage is the changes that a history call selected, with its options.
type historyPage struct {
	changes []*types.Change
	more    bool // older changes exist
	diffs   bool
	// hasExplicitLimit means that the caller set limit, so every change is listed, even beyond the budget.
	hasExplicitLimit bool
}

// listChanges spends the budget first on a line for each change, then on their files, and then on their diffs, newest first.
func (c *call) listChanges(page historyPage) *reply {
	r := &reply{changes: []*types.Change{}}
	if len(page.changes) == 0 {
		r.text = "No changes recorded."
		return r
	}
	remaining := c.remainingBudget(r)
	diffBudget := 0
	if page.diffs {
		diffBudget = remaining * 2 / 3
	}
	var entries []historyEntry
	var hints []string
	for i, change := range page.changes {
		quota := (remaining - diffBudget) / (len(page.changes) - i)
		entry := c.newHistoryEntry(change, quota, i > 0 && page.changes[i-1].Turn == change.Turn)
		if entry.size > remaining && i > 0 && !page.hasExplicitLimit {
			page.more = true
			break
		}
		remaining -= entry.size
		entries = append(entries, entry)
	}
	r.unbudgeted = page.hasExplicitLimit && remaining < 0

	var texts []string
	var abridged []uint64
	for i, entry := range entries {
		part := reply{text: entry.text}
		if page.diffs && !c.addDiff(&part, c.Journal.DiffOf(page.changes[i]), remaining-noticeBudget/2) {
			page.diffs = false
			hints = append(hints, fmt.Sprintf("The diffs stop in change %d. %s", entry.ID, describeFullDiffCommand(entry.ID)))
		}
		if len(entry.Files) < len(page.changes[i].Files) {
			abridged = append(abridged, entry.ID)
		}
		remaining -= encodedLength(part.text) - encodedLength(entry.text)
		texts = append(texts, part.text)
		r.notices = append(r.notices, part.notices...)
		r.changes = append(r.changes, entry.Change)
	}
	if len(abridged) > 0 {
		hints = append(hints, fmt.Sprintf("Not all files of %s are listed: give id, and path for those in one directory.", message.FormatChangeIDs(abridged)))
	}
	if page.more {
		hints = append(hints, describeNextHistoryPage(entries[len(entries)-1].Change))
	}
	r.text = strings.Join(texts, "\n")
	r.continuation = strings.Join(hints, "\n")
	return r
}

func describeNextHistoryPage(last *types.Change) string {
	if last.ID == 0 {
		return fmt.Sprintf("There are older entries: raise limit, or set before to %d, which may repeat some commands.", last.AfterID+1)
	}
	return fmt.Sprintf("There are older changes: set before to %d.", last.ID)
}

// historyEntry is a change, abridged for a reply.
type historyEntry struct {
	*types.Change
	text string
	size int // of the text and the JSON
}

// newHistoryEntry lists as many of a change's files as fit in quota bytes, but at least minFiles.
func (c *call) newHistoryEntry(change *types.Change, quota int, sameTurn bool) historyEntry {
	const minFiles, minFileSize = 3, 64
	abridged := *change
	abridged.Notes = nil // a scan's notes can name paths outside the boundary
	abridged.Heads = nil
	abridged.Refs = abridged.Refs[:min(len(abridged.Refs), 10)]
	abridged.Undoes = abridged.Undoes[:min(len(abridged.Undoes), 100)]
	abridged.Command = message.Truncate(abridged.Command, min(max(quota/8, 200), 2000))
	abridged.Prompt = message.Truncate(abridged.Prompt, min(max(quota/8, 100), 2000))
	// The files that only followed HEAD are summarized in the text, and come last in the JSON.
	ownFiles := slices.DeleteFunc(slices.Clone(change.Files), func(file types.FileChange) bool { return file.Followed })
	followedFiles := slices.DeleteFunc(slices.Clone(change.Files), func(file types.FileChange) bool { return !file.Followed })
	files := slices.Concat(ownFiles, followedFiles)
	listFirst := func(count int) historyEntry {
		listed := abridged
		listed.Files = files[:count]
		text := c.describeChange(change, &listed, len(ownFiles), sameTurn)
		return historyEntry{Change: &listed, text: text, size: encodedLength(text) + measureJSON(listed) + len("\n,")}
	}
	low := min(len(files), minFiles)
	high := max(low, min(len(files), quota/minFileSize))
	return listFirst(low + sort.Search(high-low, func(i int) bool { return listFirst(low+i+1).size > quota }))
}

// describeChange formats listed, which is the abridged change. It omits the prompt if sameTurn says that the previous entry showed it.
func (c *call) describeChange(change, listed *types.Change, ownFileCount int, sameTurn bool) string {
	var b strings.Builder
	if change.ID == 0 {
		b.WriteString("No change: ")
	} else {
		fmt.Fprintf(&b, "Change %d: ", change.ID)
	}
	if !change.Outside {
		fmt.Fprintf(&b, "%s by %s, ", message.QuoteName(change.Tool), message.QuoteName(cmp.Or(change.Client, "a client")))
	}
	b.WriteString("session " + message.QuoteName(change.Session))
	if change.Session == c.origin.Session {
		b.WriteString(" (current)")
	}
	if change.Turn != 0 {
		fmt.Fprintf(&b, ", turn %d", change.Turn)
	}
	b.WriteString(", " + change.Time.Format(time.RFC3339))
	if status := message.FormatStatus(change); status != "" {
		b.WriteString(" [" + status + "]")
	}
	if listed.Prompt != "" && !sameTurn {
		fmt.Fprintf(&b, "\n  prompt %q", listed.Prompt)
	}
	if listed.Command != "" {
		fmt.Fprintf(&b, "\n  command %q", listed.Command)
	}
	for _, ref := range listed.Refs {
		b.WriteString("\n  " + message.FormatRef(ref, ""))
	}
	ownFiles := listed.Files[:min(len(listed.Files), ownFileCount)]
	for _, file := range ownFiles {
		b.WriteString("\n  " + describeFile(file))
	}
	if unlisted := len(change.Refs) - len(listed.Refs) + ownFileCount - len(ownFiles); unlisted > 0 {
		fmt.Fprintf(&b, "\n  and %d more", unlisted)
	}
	if followed := message.FormatFollowed(change); followed != "" {
		b.WriteString("\n  " + followed)
	}
	return b.String()
}

func describeFile(file types.FileChange) string {
	text := string(file.Action) + " " + message.QuoteName(file.Path)
	switch {
	case file.RepositoryRemoved:
		return "deleted the repository " + message.QuoteName(file.RepositoryPath)
	case file.Unsaved && vcs.IsInsideMetadata(file.Path):
		return "changed the repository metadata " + message.QuoteName(file.Path)
	case file.Unsaved:
		return text + " without a saved copy"
	case file.From != "":
		return text + " from " + message.QuoteName(file.From)
	case file.Added+file.Removed > 0:
		return fmt.Sprintf("%s +%d -%d", text, file.Added, file.Removed)
	}
	return text
}
