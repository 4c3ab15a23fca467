package journal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"undofs/fsops"
	"undofs/journal"
)

// Two steps are committed as one change, and then undone.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	check(os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("first draft\n"), 0o644))

	j, err := journal.Open(filepath.Join(dir, "state"), journal.Options{})
	check(err)
	defer j.Close()
	boundary, err := j.Boundary(fsops.Rules{Allowed: []string{dir}})
	check(err)
	origin := journal.Origin{Session: "example", Tool: "publish"}

	result, err := j.Commit(ctx, journal.Request{Origin: origin, Boundary: boundary, Build: func(p *journal.Plan) error {
		if err := p.Write("notes.txt", []byte("final text\n")); err != nil {
			return err
		}
		return p.Move("notes.txt", "post.txt")
	}})
	check(err)
	_, err = result.Diff().WritePatch(ctx, os.Stdout, journal.PatchStyle{Dir: fsops.Canonical(dir)})
	check(err)

	_, err = j.Undo(ctx, origin, journal.Undo{Scope: journal.Scope{Boundary: boundary}, ID: result.ID})
	check(err)
	restored, err := os.ReadFile(filepath.Join(dir, "notes.txt"))
	check(err)
	fmt.Printf("restored: %s", restored)
	// Output:
	// diff --git a/notes.txt b/post.txt
	// rename from notes.txt
	// rename to post.txt
	// --- a/notes.txt
	// +++ b/post.txt
	// @@ -1 +1 @@
	// -first draft
	// +final text
	// restored: first draft
}
