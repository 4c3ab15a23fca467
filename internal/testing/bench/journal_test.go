package bench

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// rareFile is changed only at the start of a journal, so that only an index finds its history quickly.
const rareFile = "rare.go"

// withHistory returns a server whose journal holds the given number of changes.
func (u *suite) withHistory(changes int) *server {
	const early, size, batch = 5, 256, 1000
	s := u.newServer()
	for range early {
		s.call("write_file", args{"path": s.path(rareFile), "content": s.generator.generateUnique(size)})
	}
	paths := s.populate("busy", min(changes, 500), 50, size)
	calls := make([]args, max(1, changes-early))
	for i := range calls {
		calls[i] = args{"path": paths[i%len(paths)], "content": s.generator.generateUnique(size)}
	}
	for chunk := range slices.Chunk(calls, batch) {
		s.call("write_file", chunk...)
	}
	return s
}

// BenchmarkJournalSize times the commands whose cost must not depend on the size of the journal.
func BenchmarkJournalSize(b *testing.B) {
	u := newSuite(b)
	largeServer := sync.OnceValue(func() *server { return u.withHistory(100_000) })
	for _, row := range []struct {
		name    string
		prepare func(*server) sampler
	}{
		{"log", func(s *server) sampler {
			time.Sleep(1500 * time.Millisecond) // an idle server checkpoints its WAL after a second
			return func() time.Duration { return u.runCLI(s.workspace, "log").expectText("write_file") }
		}},
		{"log for one path", func(s *server) sampler {
			return func() time.Duration { return u.runCLI(s.workspace, "log", rareFile).expectText(rareFile) }
		}},
		{"undo", func(s *server) sampler { return mergingUndo(s, 4*kiB) }},
		{"write", overwriteCall(4*kiB, 1)},
	} {
		runGrowth(b, row.name, func() (small, large sampler) { return row.prepare(u.withHistory(100)), row.prepare(largeServer()) })
	}
}

// BenchmarkContention reports the longest write in another project while a command processes a large journal.
func BenchmarkContention(b *testing.B) {
	u := newSuite(b)
	w := u.withHistory(100_000).workspace
	w.populate("src", 50_000, 50, 4*kiB)
	w.writeFile("secret", "a key\n")
	for _, command := range []string{"run -- true", "verify", "report --output -", "forget secret --yes", "prune"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				_, longest := u.measureContention(w, func() { u.runCLI(w, strings.Fields(command)...) })
				b.ReportMetric(longest.Seconds()*1000, "ms-longest-write")
			}
		})
	}
}

// measureContention times job, and the longest write that a server makes meanwhile in another project of the same journal.
func (u *suite) measureContention(w workspace, job func()) (elapsed, longest time.Duration) {
	other := u.newWorkspace()
	other.state = w.state
	write := overwriteCall(4*kiB, 1)(u.startServer(other, u.binary))
	write()
	start, ended := time.Now(), make(chan error, 1)
	go func() { ended <- catchFailure(job) }()
	for len(ended) == 0 {
		longest = max(longest, write())
		time.Sleep(10 * time.Millisecond)
	}
	must(<-ended)
	return time.Since(start), longest
}
