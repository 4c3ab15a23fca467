package report

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

// Options select the contents of a report.
type Options struct {
	Query types.Query
	// Since is the value of --since, or "".
	Since string
	// IncludeIgnored shows every file's contents, unmasked.
	IncludeIgnored bool
	// Formatter has the working directory of the page's commands, and the flags that they need to find the same changes.
	message.Formatter
}

// The limits that keep a page small enough for a browser. The page states what it omits.
const (
	maxChanges       = 5000
	maxChangeFiles   = 100 // of one change
	maxPageFiles     = 20_000
	maxFileLines     = 500 // of one file's diff
	maxPageLines     = 50_000
	maxPageBytes     = 8 << 20 // of the lines
	maxLineBytes     = 1000
	maxCommandLength = 2000
	maxSummaryRows   = 300 // files, and sessions
	unfoldedLines    = 3000
)

// page is the template's data.
type page struct {
	Options
	summary
	CreatedAt time.Time
	Turns     []turn // newest first
	// IsListed has the IDs of the changes in Turns. OmittedDiffCount counts those whose diff exceeds the limits.
	IsListed            map[uint64]bool
	OmittedDiffCount    int
	OmittedCommandCount int
	// Withheld means that some file's contents are not shown.
	Withheld bool

	journal  *journal.Journal
	redactor *redactor
	used     usage
}

// turn is a [types.Group] on the page.
type turn struct {
	*types.Group
	types.Totals
	Prompt  string // masked
	Undo    string
	Remarks []string
	Entries []entry // oldest first
}

// entry is one change.
type entry struct {
	*types.Change
	Command     string // masked
	Followed    string
	Steps       []string // those that have no diff
	Undo, Show  string
	Diffs       []fileDiff
	MoreFiles   int
	Unfolded    bool
	IsOverLimit bool
}

// Write writes the page and returns how many changes it covers.
func Write(ctx context.Context, w io.Writer, j *journal.Journal, options Options) (changes int, err error) {
	p := &page{Options: options, CreatedAt: time.Now(), journal: j, redactor: newRedactor(options), IsListed: map[uint64]bool{}}
	turns, err := p.readChanges(ctx)
	if err != nil {
		return 0, err
	}
	if err := p.collectSecrets(ctx, turns); err != nil {
		return 0, err
	}
	if err := p.addNetEffect(ctx); err != nil {
		return 0, err
	}
	for _, group := range turns {
		if err := p.addTurn(ctx, group); err != nil {
			return 0, err
		}
	}
	return p.Total.Count, p.render(w)
}

// readChanges counts all the selected changes, and returns the newest ones by turn. A command that changed no file has the ID 0.
func (p *page) readChanges(ctx context.Context) ([]*types.Group, error) {
	turns, sessions := types.Grouping{}, map[string]*types.Group{}
	query, commandCount := p.Query, 0
	query.IncludeCommands = true
	for change, err := range p.journal.Changes(ctx, query) {
		switch {
		case err != nil:
			return nil, err
		case change.Outside && query.Session != types.OutsideSession:
		case change.ID == 0:
			if commandCount++; commandCount <= maxChanges {
				turns.Add(change)
			}
		default:
			if sessions[change.Session] == nil {
				sessions[change.Session] = &types.Group{Session: change.Session}
				p.Sessions = append(p.Sessions, sessions[change.Session])
			}
			sessions[change.Session].Add(change)
			if p.Total.Add(change); p.Total.Count <= maxChanges {
				turns.Add(change)
				p.IsListed[change.ID] = true
			}
		}
	}
	p.OmittedCommandCount = max(commandCount-maxChanges, 0)
	p.Sessions, p.SessionCount = p.Sessions[:min(len(sessions), maxSummaryRows)], len(sessions)
	return turns.Groups, nil
}

// collectSecrets gives the redactor every input of the page.
func (p *page) collectSecrets(ctx context.Context, turns []*types.Group) error {
	if err := p.redactor.addWithheldFiles(ctx, p.journal, p.Query.Scope); err != nil {
		return err
	}
	for _, group := range slices.Concat(turns, p.Sessions) {
		p.redactor.AddProse(group.Prompt)
		for _, change := range group.Changes {
			p.redactor.addCommand(change)
			diff, _ := p.buildListedDiff(change)
			if err := p.redactor.addPatches(ctx, diff); err != nil {
				return err
			}
		}
	}
	// A command may hold a session's ID in a path. The page's undo commands need it.
	for _, session := range p.Sessions {
		p.redactor.Remove(session.Session)
	}
	return nil
}

// buildListedDiff returns the diff of the files that the page shows for change, and the number of the others.
// It omits the files that only followed git's HEAD or lie beyond the report's directory.
func (p *page) buildListedDiff(change *types.Change) (diff *journal.Diff, omittedCount int) {
	listed := *change
	listed.Files = slices.DeleteFunc(slices.Clone(change.Files), func(file types.FileChange) bool {
		return file.Followed || !p.Query.MatchesDir(file.Path, cmp.Or(file.From, file.Path))
	})
	diff = p.journal.DiffOf(&listed)
	omittedCount = max(len(diff.Files)-maxChangeFiles, 0)
	diff.Files = diff.Files[:len(diff.Files)-omittedCount]
	return diff, omittedCount
}

func (p *page) addTurn(ctx context.Context, group *types.Group) error {
	t := turn{Group: group, Prompt: p.redactor.MaskProse(group.Prompt)}
	if recorded := slices.DeleteFunc(slices.Clone(group.Changes), func(c *types.Change) bool { return c.ID == 0 }); len(recorded) > 0 {
		query, oldestID := group.Narrow(p.Query), recorded[len(recorded)-1].ID
		query.After, query.Before = oldestID-1, recorded[0].ID+1
		net, err := p.journal.NetDiff(ctx, query)
		if err != nil {
			return err
		}
		t.Totals, t.Remarks = net.Totals(), p.listRemarks(net)
		if group.Turn != 0 && len(net.Files)+len(t.Remarks) > 0 {
			t.Undo = p.formatBoundedUndoCommand(oldestID, "--turn", strconv.FormatUint(group.Turn, 10))
		}
	}
	for _, change := range group.Changes {
		e, err := p.buildEntry(ctx, change)
		if err != nil {
			return err
		}
		t.Entries = append(t.Entries, e)
	}
	slices.Reverse(t.Entries)
	p.Turns = append(p.Turns, t)
	return nil
}

func (p *page) buildEntry(ctx context.Context, change *types.Change) (entry, error) {
	id := strconv.FormatUint(change.ID, 10)
	e := entry{
		Change: change, Command: message.Truncate(p.redactor.maskCommand(change), maxCommandLength),
		Followed: p.redactor.MaskProse(message.FormatFollowed(change)),
		Show:     p.FormatCommand("show", id), Unfolded: p.used.lines < unfoldedLines, IsOverLimit: p.used.isFull(),
	}
	if change.ID == 0 {
		return e, nil
	}
	e.Steps = p.describeSteps(change)
	if change.UndoneBy == 0 && !change.Dropped {
		e.Undo = p.formatUndoCommand(id)
	}
	if e.IsOverLimit {
		p.OmittedDiffCount++
		return e, nil
	}
	diff, omittedCount := p.buildListedDiff(change)
	e.MoreFiles = omittedCount
	for _, file := range diff.Files {
		patches, err := diff.FilePatches(ctx, file)
		if err != nil {
			return e, err
		}
		for _, patch := range patches {
			e.Diffs = append(e.Diffs, p.buildFileDiff(*file, patch))
		}
	}
	return e, nil
}

// describeSteps returns a phrase for each step of change that has no diff on the page.
func (p *page) describeSteps(change *types.Change) []string {
	effects, beyondCount := types.SideEffects{Refs: change.Refs}, 0
	for _, file := range change.Files {
		switch {
		case file.RepositoryRemoved:
			effects.RemovedRepositories = append(effects.RemovedRepositories, file.RepositoryPath)
		case !p.Query.MatchesDir(file.Path, cmp.Or(file.From, file.Path)):
			beyondCount++
		case file.Unsaved:
			effects.Unsaved = append(effects.Unsaved, file.Path)
		}
	}
	phrases := message.ListSideEffects(effects, p.Dir)
	if beyondCount > 0 {
		phrases = append(phrases, message.FormatCount(beyondCount, "path")+" beyond this directory")
	}
	return phrases
}

// formatUndoCommand returns an undo command that is restricted to the report's path.
func (p *page) formatUndoCommand(arguments ...string) string {
	if path := p.Query.FirstRoot(); path != "" && path != p.Dir {
		arguments = append(arguments, "--path", message.MakeRelative(path, p.Dir))
	}
	return p.FormatCommand(append([]string{"undo"}, arguments...)...)
}

// formatBoundedUndoCommand is formatUndoCommand that excludes the changes before oldest if the report has --since.
func (p *page) formatBoundedUndoCommand(oldest uint64, arguments ...string) string {
	if p.Since != "" {
		arguments = append(arguments, "--to", strconv.FormatUint(oldest-1, 10))
	}
	return p.formatUndoCommand(arguments...)
}
