package review

import (
	"strings"
	"testing"

	"undofs/internal/spool"
	"undofs/internal/testing/treetest"
)

func TestACommentOnSeveralLinesReachesTheAgent(t *testing.T) {
	p := newFixture(t, treetest.Tree{"a": makeLines(9)})
	p.runTurn("Edit", treetest.Tree{"a": makeLines(9, 3, 4)})
	p.writeFiles(treetest.Tree{"a": "inserted\n" + makeLines(9, 3, 4)})
	p.startServer(p.dir)
	_, hunks := p.readHunks()
	_, err := p.server.comment(t.Context(), commentRequest{target: hunks[0], First: 3, Last: 5, Text: "Why?\nUse a loop."})
	p.must(err)

	// The agent gets the numbers that the lines have on disk.
	const expected = ", lines 4-6:\n> line 3 edited\n> line 4 edited\n> line 5\nWhy?\nUse a loop."
	texts := spool.New(p.journal.Dir()).TakeTexts(p.agent.Session)
	if len(texts) != 1 || !strings.HasSuffix(texts[0], expected) {
		t.Errorf("actual notes %q, expected one that ends with %q", texts, expected)
	}
}
