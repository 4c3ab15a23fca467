package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

// summary covers every selected change, including those that the page omits.
type summary struct {
	Total        types.ChangeCounts
	Net          types.Totals
	Remarks      []string
	Files        []*types.FileDiff // those with the most changed lines, up to maxSummaryRows
	Sessions     []*types.Group    // the most recently active, up to maxSummaryRows
	SessionCount int
}

// GetColor returns the index of the color of the session with the given id.
func (s *summary) GetColor(id string) int {
	const colorCount = 6
	return max(slices.IndexFunc(s.Sessions, func(group *types.Group) bool { return group.Session == id }), 0) % colorCount
}

// addNetEffect sets the totals, and lists the files with the most changed lines in the order of their paths.
func (p *page) addNetEffect(ctx context.Context) error {
	net, err := p.journal.NetDiff(ctx, p.Query)
	if err != nil {
		return err
	}
	p.Net, p.Remarks = net.Totals(), p.listRemarks(net)
	p.Files = slices.DeleteFunc(net.Files, func(f *types.FileDiff) bool { return f.Kind == fsops.Directory })
	slices.SortStableFunc(p.Files, func(a, b *types.FileDiff) int { return cmp.Compare(b.Added+b.Removed, a.Added+a.Removed) })
	p.Files = p.Files[:min(len(p.Files), maxSummaryRows)]
	slices.SortFunc(p.Files, func(a, b *types.FileDiff) int { return cmp.Compare(a.Path, b.Path) })
	return nil
}

// listRemarks describes the parts of a net effect that are not files under the report's directory.
func (p *page) listRemarks(net *journal.Diff) []string {
	remarks := message.ListSideEffects(net.SideEffects, p.Dir)
	changeIDs := map[uint64]bool{}
	for _, skipped := range net.Skipped {
		if skipped.Reason == types.SkipBeyond {
			changeIDs[skipped.Change] = true
		}
	}
	if len(changeIDs) > 0 {
		remarks = append(remarks, fmt.Sprintf("%s beyond this directory, to %s; --all includes them",
			message.FormatCount(len(changeIDs), "change"), message.FormatCount(types.CountSkipped(net.Skipped, types.SkipBeyond), "path")))
	}
	return remarks
}

// FormatSessionTitle returns the start of a session's first selected prompt, masked.
func (p *page) FormatSessionTitle(session *types.Group) string {
	const titleLength = 90
	return message.FormatTitle(p.redactor.MaskProse(session.Prompt), titleLength)
}

// FormatSessionUndo returns the command that reverts a session's changes on this page.
func (p *page) FormatSessionUndo(session *types.Group) string {
	return p.formatBoundedUndoCommand(session.Oldest.ID, "--session", session.Session)
}
