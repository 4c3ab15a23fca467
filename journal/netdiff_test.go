package journal_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestALongNetDiffMissesNoChange(t *testing.T) {
	const changes = 2100
	dir := fsops.Canonical(t.TempDir())
	j, err := journal.Open(t.TempDir(), journal.Options{})
	treetest.Must(t, err)
	defer j.Close()
	boundary, err := j.Boundary(fsops.Rules{Allowed: []string{dir}})
	treetest.Must(t, err)
	jobs := make([]*journal.Job, changes)
	for i := range jobs {
		write := func(p *journal.Plan) error { return p.Write(filepath.Join(dir, fmt.Sprint(i)), []byte("line\n")) }
		jobs[i] = &journal.Job{Context: t.Context(), Boundary: boundary, Build: write}
	}
	j.CommitAll(jobs)

	for limit, expected := range map[int]int{0: changes, 2000: 2000, 2001: 2001} {
		diff, err := j.NetDiff(t.Context(), types.Query{Boundary: boundary, Limit: limit})
		treetest.Must(t, err)
		if got := diff.Totals(); got.Files != expected || got.Added != expected {
			t.Errorf("with a limit of %d, the totals are %+v", limit, got)
		}
	}
}
