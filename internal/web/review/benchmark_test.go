package review

import (
	"fmt"
	"net/url"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// BenchmarkSession measures a session of ten turns, each of which edits every file once.
func BenchmarkSession(b *testing.B) {
	const turnCount, lineCount = 10, 300
	for _, fileCount := range []int{30, 300} {
		b.Run(fmt.Sprint(fileCount, " files"), func(b *testing.B) {
			buildTree := func(edited ...int) treetest.Tree {
				tree := treetest.Tree{}
				for i := range fileCount {
					tree[fmt.Sprintf("dir%d/file%d.go", i%10, i)] = fmt.Sprintln(i) + makeLines(lineCount, edited...)
				}
				return tree
			}
			p := newFixture(b, buildTree())
			p.commitAll()
			var edited []int
			for turn := range turnCount {
				edited = append(edited, 1+turn*lineCount/turnCount)
				p.runTurn("Edit", buildTree(edited...))
			}
			p.startServer(p.dir)
			ctx, session := b.Context(), types.GroupKey{Session: p.agent.Session}.Encode()
			measure := func(name string, run func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						treetest.Must(b, run())
					}
				})
			}
			open := func(selection string) error {
				_, err := p.server.getChangeset(ctx, url.Values{"selection": {selection}})
				return err
			}
			firstTurn := types.GroupKey{Session: p.agent.Session, Turn: 1}.Encode()
			measure("open turn", func() error { return open(firstTurn) })
			measure("open session", func() error { return open(session) })
			_, hunks := p.readHunks()
			measure("keep hunk", func() error {
				_, err := p.server.keep(ctx, keepRequest{hunks[0], true})
				return err
			})
			set, err := p.server.readChangeset(ctx, firstTurn)
			p.must(err)
			p.must(set.SetKept(ctx, nil, true))
			measure("open partly kept session", func() error {
				p.server.fileStates.Purge()
				return open(session)
			})
			measure("refresh partly kept session", func() error { return open(session) })
			measure("stage session", func() error {
				p.runGit("reset", "-q")
				_, err := p.journal.Stage(ctx, types.Stage{Query: types.GroupKey{Session: p.agent.Session}.Narrow(types.Query{Scope: p.server.scope})})
				return err
			})
		})
	}
}
