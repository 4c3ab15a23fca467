package types

import (
	"cmp"
	"fmt"
	"net/url"
	"time"
)

// ChangeCounts counts changes, which must be added newest first.
type ChangeCounts struct {
	Count, UndoneCount int
	Newest, Oldest     *Change
	// Prompt is the prompt of the oldest change that has one.
	Prompt string
}

// Add counts change, which is older than all changes added before.
func (c *ChangeCounts) Add(change *Change) {
	c.Count++
	if change.UndoneBy != 0 {
		c.UndoneCount++
	}
	c.Newest = cmp.Or(c.Newest, change)
	c.Oldest = change
	c.Prompt = cmp.Or(change.Prompt, c.Prompt)
}

// Group is the changes of one session or one turn, or a burst of a session's changes that have no turn.
type Group struct {
	GroupKey
	ChangeCounts
	// Changes is ordered newest first.
	Changes []*Change
}

// GroupKey identifies a [Group]. After and Before are the exclusive ID bounds of a burst, and otherwise 0.
type GroupKey struct {
	Session             string
	Turn, After, Before uint64
}

// Narrow returns query restricted to the group.
func (k GroupKey) Narrow(query Query) Query {
	query.Session = k.Session
	if k.Turn != 0 {
		query.Turns = OneTurn(k.Turn)
	}
	if k.Before != 0 {
		query.After, query.Before = k.After, k.Before
	}
	return query
}

const groupKeyFormat = "%d.%d.%d.%s"

// Encode returns the key as ASCII text, also if Session is not valid UTF-8.
func (k GroupKey) Encode() string {
	return fmt.Sprintf(groupKeyFormat, k.Turn, k.After, k.Before, url.QueryEscape(k.Session))
}

// ParseGroupKey is the inverse of [GroupKey.Encode].
func ParseGroupKey(text string) (key GroupKey, err error) {
	if _, err = fmt.Sscanf(text, groupKeyFormat, &key.Turn, &key.After, &key.Before, &key.Session); err == nil {
		key.Session, err = url.QueryUnescape(key.Session)
	}
	if err != nil {
		return key, fmt.Errorf("invalid selection %q: expected TURN.AFTER.BEFORE.SESSION", text)
	}
	return key, nil
}

// maxBurstGap is the longest time between consecutive changes of one burst.
const maxBurstGap = 5 * time.Minute

// Grouping assigns changes to groups. It groups by turn, and changes without a turn by burst. The zero value is empty.
type Grouping struct {
	// Groups is ordered by each group's newest change, newest first.
	Groups []*Group

	byTurn    map[uint64]*Group
	bySession map[string]*Group // the group of the session's most recently added change
}

// Add assigns change, which is older than all changes added before, and returns its group.
func (g *Grouping) Add(change *Change) *Group {
	if g.byTurn == nil {
		g.byTurn, g.bySession = map[uint64]*Group{}, map[string]*Group{}
	}
	group := g.bySession[change.Session]
	if change.Turn != 0 {
		group = g.byTurn[change.Turn]
	}
	if group == nil || change.Turn == 0 && (group.Turn != 0 || group.Oldest.Time.Sub(change.Time) > maxBurstGap) {
		group = &Group{Session: change.Session}
		g.Groups = append(g.Groups, group)
	}
	group.Add(change)
	g.bySession[change.Session] = group
	group.Changes = append(group.Changes, change)
	if group.Turn = change.Turn; group.Turn == 0 {
		group.After, group.Before = change.ID-1, group.Newest.ID+1
	}
	g.byTurn[change.Turn] = group
	return group
}
