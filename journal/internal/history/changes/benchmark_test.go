package changes

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/types"
)

// recordTurns records turnCount turns of 10 one-line edits to 5 of 200 files, with an outside edit after every fifth turn.
func recordTurns(f *fixture, turnCount int) {
	const fileCount, lineCount = 200, 200
	files := map[string][]string{}
	treetest.Must(f, f.journal.Update(f.Context(), func(tx *store.Tx) error {
		editLine := func(entry store.Entry, seed int) {
			path := filepath.Join(f.root, fmt.Sprint("dir", seed%fileCount%20), fmt.Sprint(seed%fileCount))
			if files[path] == nil {
				files[path] = make([]string, lineCount)
			}
			files[path][int(tx.LastID())*7%lineCount] = fmt.Sprintln("edit", tx.LastID())
			data := []byte(strings.Join(files[path], "unchanged line\n"))
			after := fsops.State{Kind: fsops.File, Content: fsops.ContentOf(data)}
			treetest.Must(f, tx.Put(store.Blob{Content: after.Content, Data: data}))
			entry.Steps = []store.Step{{Path: path, Before: f.states[path], After: after, Added: 1, Removed: 1}}
			entry.Time, f.states[path] = time.Now().UnixNano(), after
			treetest.Must(f, tx.Append(&entry))
		}
		for turn := 1; turn <= turnCount; turn++ {
			_, err := turns.Begin(tx, time.Now(), types.Agent{Session: "s"}, types.Prompt{Text: fmt.Sprint("edit ", turn)})
			treetest.Must(f, err)
			for i := range 10 {
				editLine(store.Entry{Session: "s", Turn: uint64(turn), Project: f.root}, turn*3+i/2)
			}
			if turn%5 == 0 {
				editLine(store.Entry{Session: types.OutsideSession, Outside: true}, turn*7)
			}
		}
		return nil
	}))
}

// BenchmarkQueries reads histories of two lengths. The time of last and log should not depend on the length.
func BenchmarkQueries(b *testing.B) {
	for _, turnCount := range []int{300, 3000} {
		f := newFixture(b, "outside write other x")
		f.scope.Dir = f.root
		recordTurns(f, turnCount)
		findTurn := func(reader *history.Reader, isMatch func(*Changeset) bool) (*Changeset, error) {
			for changeset := range ListChangesets(f.journal, reader, f.scope, (*history.Reader).ListTurns) {
				if isMatch(changeset) {
					return changeset, nil
				}
			}
			return nil, nil
		}
		for name, run := range map[string]func(*history.Reader) (any, error){
			"turns": func(reader *history.Reader) (any, error) {
				return findTurn(reader, func(*Changeset) bool { return false })
			},
			"last": func(reader *history.Reader) (any, error) { return findTurn(reader, (*Changeset).IsActive) },
			"diff": func(reader *history.Reader) (any, error) {
				return ReadNetDiff(f.journal, reader, types.Query{Scope: f.scope})
			},
		} {
			b.Run(fmt.Sprint(name, "/", turnCount), func(b *testing.B) {
				for b.Loop() {
					_, err := history.Read(b.Context(), f.journal, run)
					treetest.Must(b, err)
				}
			})
		}
		b.Run(fmt.Sprint("log/", turnCount), func(b *testing.B) {
			for b.Loop() {
				for _, err := range history.Changes(b.Context(), f.journal, types.Query{Scope: f.scope, Limit: 20}) {
					treetest.Must(b, err)
				}
			}
		})
	}
}
