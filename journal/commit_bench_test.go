package journal_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// BenchmarkOverwrite replaces every line of a 1 MiB text file.
func BenchmarkOverwrite(b *testing.B) {
	dir := fsops.Canonical(b.TempDir())
	j, err := journal.Open(b.TempDir(), journal.Options{})
	treetest.Must(b, err)
	defer j.Close()
	boundary, err := j.Boundary(fsops.Rules{Allowed: []string{dir}})
	treetest.Must(b, err)
	random := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		b.StopTimer()
		var data []byte
		for len(data) < 1<<20 {
			data = fmt.Appendf(data, "\tresult%d := compute(%d, %q)\n", random.IntN(1000), random.Uint32(), "some argument")
		}
		b.StartTimer()
		_, err := j.Commit(ctx, journal.Request{Boundary: boundary, Build: func(p *journal.Plan) error { return p.Write("file", data) }})
		treetest.Must(b, err)
	}
}
