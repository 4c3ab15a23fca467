package review

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"undofs/internal/message"
	"undofs/journal/types"
)

// outline is the sidebar's list. It has no totals, so its cost does not depend on the size of the journal.
type outline struct {
	Name        string         `json:"name"`
	Dir         string         `json:"dir"`
	Fingerprint string         `json:"stamp"`
	Sessions    []*sessionItem `json:"sessions"`
	// From is the oldest listed change, and More says whether there are older ones.
	From uint64 `json:"from"`
	More bool   `json:"more"`
}

type sessionItem struct {
	Selection string     `json:"selection"`
	Title     string     `json:"title"`
	Time      time.Time  `json:"time"`
	Client    string     `json:"client"`
	Facts     string     `json:"facts"`
	Turns     []turnItem `json:"turns"`
}

type turnItem struct {
	Selection string    `json:"selection"`
	Title     string    `json:"title"`
	Time      time.Time `json:"time"`
	Turn      uint64    `json:"turn"`
	Prompt    string    `json:"prompt"`
	First     uint64    `json:"first"`
	Last      uint64    `json:"last"`
	// NeedsReview is false for the user's own work, and for work whose contents are dropped.
	NeedsReview bool `json:"needsReview"`
	// Revision changes whenever the turn's net diff may have.
	Revision string `json:"revision"`
}

// A page of the outline ends after pageTurns turns that need a review, or after pageChanges changes.
const pageTurns, pageChanges = 30, 5000

func isAgentSession(session string) bool {
	return session != types.OutsideSession && session != reviewSession
}

func needsReview(change *types.Change) bool { return isAgentSession(change.Session) && !change.Dropped }

// getOutline lists the work from the change "from" on. Without that parameter, or with "older", it adds a page of earlier work.
func (s *Server) getOutline(ctx context.Context, query url.Values) (*outline, error) {
	from, err := strconv.ParseUint(cmp.Or(query.Get("from"), "0"), 10, 64)
	if err != nil {
		return nil, err
	}
	result := &outline{Name: message.EscapeLine(filepath.Base(s.Dir)), Dir: message.EscapeLine(s.Dir), Fingerprint: s.getJournalFingerprint()}
	addsPage := from == 0 || query.Get("older") == "true"
	var grouping types.Grouping
	var newestRevert uint64 // an undo or a restore can alter the net diff of any earlier turn
	turnCount, changeCount := 0, 0
	for change, err := range s.Journal.Changes(ctx, types.Query{Scope: s.scope}) {
		if err != nil {
			return nil, err
		}
		isOnNewPage := from == 0 || change.ID < from
		if result.More = isOnNewPage && (!addsPage || turnCount >= pageTurns || changeCount >= pageChanges); result.More {
			break
		}
		result.From = change.ID
		if len(change.Undoes) > 0 || change.Tool == types.RestoreTool {
			newestRevert = max(newestRevert, change.ID)
		}
		if len(change.Undoes) > 0 || s.Session != "" && change.Session != s.Session {
			continue
		}
		if group := grouping.Add(change); isOnNewPage {
			changeCount++
			if group.Count == 1 && needsReview(change) {
				turnCount++
			}
		}
	}
	sessions := map[string]*sessionItem{}
	for _, group := range grouping.Groups {
		session := sessions[group.Session]
		if session == nil {
			if session, err = s.buildSessionItem(ctx, group.Newest); err != nil {
				return nil, err
			}
			sessions[group.Session], result.Sessions = session, append(result.Sessions, session)
		}
		session.Turns = append(session.Turns, turnItem{
			Selection: group.Encode(), Title: message.FormatTitle(formatGroupTitle(group), titleLength), Time: group.Newest.Time,
			Turn: group.Turn, Prompt: message.Escape(group.Prompt), First: group.Oldest.ID, Last: group.Newest.ID,
			NeedsReview: slices.ContainsFunc(group.Changes, needsReview), Revision: computeDigest(group.GroupKey, group.Newest.ID, newestRevert),
		})
	}
	return result, nil
}

func (s *Server) buildSessionItem(ctx context.Context, newest *types.Change) (*sessionItem, error) {
	prompt, err := s.Journal.SessionTitle(ctx, newest.Session)
	client := message.EscapeLine(cmp.Or(newest.Client, newest.Session))
	session := &sessionItem{
		Selection: types.GroupKey{Session: newest.Session}.Encode(), Title: message.FormatTitle(prompt, titleLength), Time: newest.Time,
		Client: client, Facts: client + " · " + message.EscapeLine(message.FormatSession(newest.Session)),
	}
	switch {
	case newest.Outside:
		session.Title, session.Facts = "Outside edits", "Made outside any agent's call"
	case newest.Session == reviewSession:
		session.Title, session.Facts = "Restored versions", "Made on this page"
	case prompt == "":
		session.Title = "A session of " + client
	}
	return session, err
}

// changeItem is a change in any list.
type changeItem struct {
	ID     uint64    `json:"id"`
	Time   time.Time `json:"time"`
	Title  string    `json:"title"`
	Tool   string    `json:"tool"`
	Status string    `json:"status"`
}

// listChanges returns the newest changes of a selection, at most maxListed.
func (s *Server) listChanges(ctx context.Context, query url.Values) (items []changeItem, err error) {
	newest, err := s.parseSelection(query.Get("selection"))
	if err != nil {
		return nil, err
	}
	newest.Limit = maxListed
	changes, err := s.Journal.History(ctx, newest)
	for _, change := range changes {
		items = append(items, changeItem{
			ID: change.ID, Time: change.Time, Title: formatExcerpt(cmp.Or(change.Command, formatFileNames(change))),
			Tool: message.EscapeLine(change.Tool), Status: message.EscapeLine(message.FormatStatus(change)),
		})
	}
	return items, err
}

// formatGroupTitle returns group's prompt, or else its only change's command, or else the names of its files. It is not escaped.
func formatGroupTitle(group *types.Group) string {
	if group.Count == 1 {
		return cmp.Or(group.Prompt, group.Newest.Command, formatFileNames(group.Newest))
	}
	return cmp.Or(group.Prompt, formatFileNames(group.Changes...))
}

func formatFileNames(changes ...*types.Change) string {
	return formatList(listPaths(changes...), 3, filepath.Base)
}
