package turns

import (
	"math"
	"slices"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

func TestCommandsAreDroppedErasedAndRenamed(t *testing.T) {
	for name, c := range map[string]struct {
		update   func(*store.Tx) error
		expected []string
	}{
		"retention": {
			func(tx *store.Tx) error { return DropBefore(tx, time.Unix(0, 20)) },
			[]string{"/b git push", "/a cat .env"},
		},
		"forget a file": {
			func(tx *store.Tx) error { return EraseCommands(tx, "/a/.env") },
			[]string{"/b git push", "/a ls"},
		},
		"forget a project": {
			func(tx *store.Tx) error { return EraseCommands(tx, "/b") },
			[]string{"/a cat .env", "/a ls"},
		},
		"forget a file of the turn": {
			func(tx *store.Tx) error {
				treetest.Must(t, ErasePrompt(tx, 1))
				return EraseCommands(tx, "/a/key")
			},
			[]string{"/b git push", "/a cat .env"},
		},
		"rename": {
			func(tx *store.Tx) error { return RenameCommands(tx, store.Rename{From: "/a", To: "/c"}) },
			[]string{"/b git push", "/c cat .env", "/c ls"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.beginTurn(types.Agent{Session: "s"}, types.Prompt{Text: "one"})
			var actual []string
			f.update(func(tx *store.Tx) error {
				treetest.Must(t, AddCommand(tx, Command{Time: 10, Project: "/a", Command: "ls", Turn: 1}))
				treetest.Must(t, AddCommand(tx, Command{Time: 20, Project: "/a", Command: "cat .env"}))
				treetest.Must(t, AddCommand(tx, Command{Time: 20, Project: "/b", Command: "git push"}))
				treetest.Must(t, c.update(tx))
				command, err := GetCommandBefore(tx, math.MaxInt64)
				for ; command != nil; command, err = GetCommandBefore(tx, command.Time) {
					actual = append(actual, command.Project+" "+command.Command)
				}
				return err
			})
			if !slices.Equal(actual, c.expected) {
				t.Errorf("commands = %q, expected %q", actual, c.expected)
			}
		})
	}
}
