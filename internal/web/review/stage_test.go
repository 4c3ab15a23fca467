package review

import (
	"net/url"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// readHunks returns the targets of the whole session and of each hunk of its first file.
func (p *fixture) readHunks() (whole target, hunks []target) {
	p.t.Helper()
	selection := types.GroupKey{Session: p.agent.Session}.Encode()
	set, err := p.server.getChangeset(p.t.Context(), url.Values{"selection": {selection}})
	p.must(err)
	file := set.Files[0]
	response, err := p.server.getFileDiff(p.t.Context(), url.Values{"selection": {selection}, "file": {file.ID}, "version": {file.Version}})
	p.must(err)
	for _, hunk := range response.Parts[0].Hunks {
		hunks = append(hunks, target{Selection: selection, File: file.ID, Hunk: hunk.ID, Version: file.Version, Disk: file.Disk})
	}
	return target{Selection: selection, Version: set.Version}, hunks
}

// applyUndo approves the preview of request, if it has one.
func (p *fixture) applyUndo(request undoRequest) {
	p.t.Helper()
	result, err := p.server.undo(p.t.Context(), request)
	if err == nil && !result.IsDone {
		request.Approval = result.Approval
		result, err = p.server.undo(p.t.Context(), request)
	}
	if err != nil || !result.IsDone {
		p.t.Fatalf("the undo was refused: %+v, %v", result, err)
	}
}

func TestOnlyTheKeptHunkIsStagedAndExcludedFromUndo(t *testing.T) {
	toCRLF, toUTF16 := strings.NewReplacer("\n", "\r\n").Replace, func(text string) string {
		return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	}
	for name, test := range map[string]struct {
		attributes string
		versions   []string
		// kept is the file with only the first hunk, and staged is its blob.
		kept, staged string
	}{
		"one edit in two hunks": {"", []string{"a\nb\nc\nd\n", "A\nB\nC\nD\n", "A\nb\nc\nD\n"}, "A\nb\nc\nd\n", "A\nb\nc\nd\n"},
		"normalized CRLF":       {"a text eol=crlf", []string{toCRLF(makeLines(9)), toCRLF(makeLines(9, 2, 8))}, toCRLF(makeLines(9, 2)), makeLines(9, 2)},
		"committed CRLF":        {"", []string{toCRLF(makeLines(9)), toCRLF(makeLines(9, 2, 8))}, toCRLF(makeLines(9, 2)), toCRLF(makeLines(9, 2))},
		"converted to CRLF":     {"", []string{makeLines(9), toCRLF(makeLines(9, 2, 8))}, toCRLF(makeLines(9, 2)), makeLines(9, 2)},
		"UTF-16":                {"", []string{toUTF16(makeLines(9)), toUTF16(makeLines(9, 2, 8))}, toUTF16(makeLines(9, 2)), toUTF16(makeLines(9, 2))},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFixture(t, treetest.Tree{"a": test.versions[0], ".gitattributes": test.attributes})
			p.commitAll()
			for _, version := range test.versions[1:] {
				p.runTurn("Edit", treetest.Tree{"a": version})
			}
			p.startServer(p.dir)
			whole, hunks := p.readHunks()
			_, err := p.server.keep(t.Context(), keepRequest{hunks[0], true})
			p.must(err)
			_, err = p.journal.Stage(t.Context(), types.Stage{Scope: p.server.scope, OnlyKept: true})
			p.must(err)
			if actual := p.runGit("show", ":a"); actual != test.staged {
				t.Errorf("staged: actual %q, expected %q", actual, test.staged)
			}
			p.applyUndo(undoRequest{target: whole, SpareKept: true})
			if actual := treetest.Read(t, p.dir)["a"]; actual != test.kept {
				t.Errorf("after undoing the rest: actual %q, expected %q", actual, test.kept)
			}
		})
	}
}
