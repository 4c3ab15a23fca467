package turns

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Location is the turn and the project to which an agent's call belongs.
type Location struct {
	Turn    uint64 // 0 if the client has reported no turn
	Project string // of the session's last prompt
}

const (
	// maxTextLength is the number of characters that are stored of a prompt or a [Command].
	maxTextLength = 2000
	// maxKeys bounds the length of a turnKeys list, and so how many turns a late event can lag behind.
	maxKeys = 64
)

// conversation is the state of a session. Its tags are part of the journal's format.
type conversation struct {
	First   uint64 `cbor:"1,keyasint,omitzero"`
	Current uint64 `cbor:"2,keyasint,omitzero"`
	// Unused means that the current turn has made no call yet.
	Unused  bool   `cbor:"3,keyasint,omitzero"`
	Project string `cbor:"4,keyasint,omitzero"`
	// Keys maps [types.Agent.TurnKey] to a turn.
	Keys turnKeys `cbor:"5,keyasint,omitempty"`
	// Subagents maps the ID of each running subagent to the turn that started it.
	Subagents turnKeys `cbor:"7,keyasint,omitempty"`
}

// turnKeys maps a client's IDs to turns. The newest is last.
type turnKeys []turnKey

type turnKey struct {
	Key  string `cbor:"1,keyasint"`
	Turn uint64 `cbor:"2,keyasint"`
}

// find returns the turn of key, or 0.
func (keys turnKeys) find(key string) uint64 {
	if i := slices.IndexFunc(keys, func(known turnKey) bool { return known.Key == key }); i >= 0 {
		return keys[i].Turn
	}
	return 0
}

// add maps key to turn, unless either is zero or key has a turn.
func (keys *turnKeys) add(key string, turn uint64) {
	if key != "" && turn != 0 && keys.find(key) == 0 {
		*keys = append(*keys, turnKey{Key: key, Turn: turn})
		*keys = (*keys)[max(0, len(*keys)-maxKeys):]
	}
}

var conversationTable = store.Table[conversation]{Bucket: store.Sessions}

func loadConversation(tx *store.Tx, session string) (*conversation, error) {
	c, err := conversationTable.Get(tx, session)
	return cmp.Or(c, new(conversation)), err
}

// updateConversation calls update with the conversation of session, and stores it if it has changed.
func updateConversation(tx *store.Tx, session string, update func(*conversation)) error {
	c, err := loadConversation(tx, session)
	before := *c // a shallow copy suffices, since no update replaces an element of a list
	if update(c); err != nil || reflect.DeepEqual(*c, before) {
		return err
	}
	return conversationTable.Put(tx, session, *c)
}

// openTurn creates a turn, makes it the current one of agent's session, and returns its ID.
func openTurn(tx *store.Tx, now time.Time, agent types.Agent, prompt types.Prompt) (uint64, error) {
	last, err := turnTable.Before(tx, "", store.NumberKey(math.MaxUint64))
	if err != nil {
		return 0, err
	}
	turn := &Turn{
		ID: cmp.Or(last, new(Turn)).ID + 1, Time: now.UnixNano(), Session: agent.Session, Client: agent.Client,
		Key: agent.TurnKey, Prompt: prompt.Text, After: new(tx.LastID()),
	}
	err = updateConversation(tx, agent.Session, func(c *conversation) {
		turn.Project = cmp.Or(prompt.Project, c.Project)
		c.First = cmp.Or(c.First, turn.ID)
		c.Current, c.Project, c.Unused = turn.ID, turn.Project, true
		c.Keys.add(agent.TurnKey, turn.ID)
	})
	return turn.ID, cmp.Or(err, turn.save(tx))
}

// Begin records a prompt, and returns the ID of the turn that it opened, or 0.
//
//	the prompt                                            result
//	has a known TurnKey: it was typed during that turn    it is appended to that turn's prompt
//	has no TurnKey, and equals that of an unused turn     it is ignored: a second hook has sent it
//	any other                                             a new turn
func Begin(tx *store.Tx, now time.Time, agent types.Agent, prompt types.Prompt) (opened uint64, err error) {
	prompt.Text = truncateText(prompt.Text)
	c, loadErr := loadConversation(tx, agent.Session)
	turn, err := Get(tx, c.findTurn(agent.TurnKey))
	switch {
	case loadErr != nil || err != nil:
		return 0, cmp.Or(loadErr, err)
	case turn == nil, agent.TurnKey == "" && (!c.Unused || turn.Prompt != prompt.Text):
		return openTurn(tx, now, agent, prompt)
	case prompt.Text == "", strings.HasSuffix("\n"+turn.Prompt, "\n"+prompt.Text):
		return 0, nil
	}
	turn.Prompt = truncateText(strings.TrimPrefix(turn.Prompt+"\n"+prompt.Text, "\n"))
	return 0, turn.save(tx)
}

func truncateText(text string) string { return fmt.Sprintf("%.*s", maxTextLength, text) }

// Continue records a message that the client itself sent to its model. The client may assign
// it a new TurnKey, but the agent's response still belongs to the current turn.
func Continue(tx *store.Tx, agent types.Agent) error {
	return updateConversation(tx, agent.Session, func(c *conversation) { c.Keys.add(agent.TurnKey, c.Current) })
}

// Locate returns the location of a call of agent, without writing. Turn is 0 if [Join] would open a turn.
func Locate(tx *store.Tx, agent types.Agent) (Location, error) {
	c, err := loadConversation(tx, agent.Session)
	return Location{Turn: cmp.Or(c.Subagents.find(agent.Subagent), c.findTurn(agent.TurnKey)), Project: c.Project}, err
}

// findTurn returns the turn with the given key or, for a client without keys, the current one.
func (c *conversation) findTurn(key string) uint64 {
	if key == "" {
		return c.Current
	}
	return c.Keys.find(key)
}

// Join returns the location of a call of agent. An unknown TurnKey opens a turn without a prompt.
// A subagent stays in the turn that it first joined until [EndSubagent].
func Join(tx *store.Tx, now time.Time, agent types.Agent) (Location, error) {
	location, err := Locate(tx, agent)
	if err == nil && agent.TurnKey != "" && location.Turn == 0 {
		location.Turn, err = openTurn(tx, now, agent, types.Prompt{})
	}
	return location, cmp.Or(err, updateConversation(tx, agent.Session, func(c *conversation) {
		c.Unused = false
		c.Subagents.add(agent.Subagent, location.Turn)
	}))
}

// EndSubagent detaches agent.Subagent from its turn, so that it joins the current one if it is resumed.
func EndSubagent(tx *store.Tx, agent types.Agent) error {
	return updateConversation(tx, agent.Session, func(c *conversation) {
		c.Subagents = slices.DeleteFunc(c.Subagents, func(known turnKey) bool { return known.Key == agent.Subagent })
	})
}

// SetProject records the working directory of session.
func SetProject(tx *store.Tx, session, project string) error {
	return updateConversation(tx, session, func(c *conversation) { c.Project = project })
}
