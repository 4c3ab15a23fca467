package turns

import (
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

type fixture struct {
	*testing.T
	j *txn.Journal
}

func newFixture(t *testing.T) fixture {
	dir := t.TempDir()
	j := &txn.Journal{Dir: dir, Now: time.Now, Store: store.New(dir, time.Minute, fsops.Disk{})}
	j.Upgrade = func(*store.Tx) error { return nil }
	t.Cleanup(j.Store.Close)
	return fixture{t, j}
}

func (f fixture) update(fn func(*store.Tx) error) {
	f.Helper()
	treetest.Must(f, f.j.Update(f.Context(), fn))
}

func (f fixture) beginTurn(agent types.Agent, prompt types.Prompt) {
	f.update(func(tx *store.Tx) error {
		_, err := Begin(tx, f.j.Now(), agent, prompt)
		return err
	})
}

// expectTurn joins a call of agent, and checks the ID and the prompt of its turn.
func (f fixture) expectTurn(agent types.Agent, id uint64, prompt string) {
	f.Helper()
	f.update(func(tx *store.Tx) error {
		location, err := Join(tx, f.j.Now(), agent)
		treetest.Must(f, err)
		turn, err := Get(tx, location.Turn)
		if turn == nil {
			turn = new(Turn)
		}
		if location.Turn != id || turn.Prompt != prompt {
			f.Errorf("%v: turn = %d %q, expected %d %q", agent, location.Turn, turn.Prompt, id, prompt)
		}
		return err
	})
}

func TestTurnsWithKeys(t *testing.T) {
	f := newFixture(t)
	key := func(key string) types.Agent { return types.Agent{Session: "s", TurnKey: key} }
	f.beginTurn(key("a"), types.Prompt{Text: "one"})
	f.beginTurn(key("a"), types.Prompt{Text: "one"}) // through a second hook
	f.expectTurn(key("a"), 1, "one")
	f.beginTurn(key("a"), types.Prompt{Text: "typed meanwhile"})
	f.expectTurn(key("a"), 1, "one\ntyped meanwhile")

	f.beginTurn(key("b"), types.Prompt{Text: strings.Repeat("é", 3000)})
	f.update(func(tx *store.Tx) error { return Continue(tx, key("notification")) })
	f.expectTurn(key("notification"), 2, strings.Repeat("é", 2000))
	f.expectTurn(key("a"), 1, "one\ntyped meanwhile") // a late event

	f.expectTurn(key("unprompted"), 3, "")
	f.beginTurn(key("c"), types.Prompt{})
	f.expectTurn(key("c"), 4, "")
}

func TestSubagentStaysInItsTurn(t *testing.T) {
	f := newFixture(t)
	main, subagent := types.Agent{Session: "s", TurnKey: "a"}, types.Agent{Session: "s", TurnKey: "a", Subagent: "1"}
	f.beginTurn(main, types.Prompt{Text: "delegate"})
	f.expectTurn(subagent, 1, "delegate")
	main.TurnKey, subagent.TurnKey = "b", "b"
	f.beginTurn(main, types.Prompt{Text: "next"})
	f.expectTurn(subagent, 1, "delegate")
	f.update(func(tx *store.Tx) error { return EndSubagent(tx, subagent) })
	f.expectTurn(subagent, 2, "next")
}

func TestTurnsWithoutKeys(t *testing.T) {
	f := newFixture(t)
	a, b := types.Agent{Session: "a"}, types.Agent{Session: "b"}
	f.expectTurn(a, 0, "")
	f.beginTurn(a, types.Prompt{Text: "go on"})
	f.beginTurn(b, types.Prompt{Text: "other"})
	f.beginTurn(a, types.Prompt{Text: "go on"}) // through a second hook
	f.expectTurn(a, 1, "go on")
	f.beginTurn(a, types.Prompt{Text: "go on"}) // typed again
	f.expectTurn(a, 3, "go on")
	f.expectTurn(b, 2, "other")

	f.update(func(tx *store.Tx) error { return ErasePrompt(tx, 2) })
	f.update(func(tx *store.Tx) error { return ErasePrompt(tx, 99) })
	f.expectTurn(b, 2, "")

	// No ID is reused after retention.
	f.update(func(tx *store.Tx) error { return DropBefore(tx, time.Now().Add(time.Hour)) })
	f.expectTurn(b, 0, "")
	f.beginTurn(b, types.Prompt{Text: "later"})
	f.expectTurn(b, 4, "later")
}
