package tools

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"undofs/internal/testing/mcptest"
	"undofs/internal/testing/treetest"
)

// assertWithinBudget checks the size of both forms of a reply, and that the text ends with a continuation hint.
func assertWithinBudget(t *testing.T, description string, reply mcptest.Reply, ending string) {
	t.Helper()
	structured, err := json.Marshal(reply.Structured)
	treetest.Must(t, err)
	var text string
	for _, block := range reply.Content {
		text += block.Text
	}
	if len(text) > 32_000 || len(structured) > 32_000 {
		t.Errorf("%s has %d bytes of text and %d of structured content", description, len(text), len(structured))
	}
	if end := text[max(0, len(text)-400):]; !strings.Contains(end, ending) {
		t.Errorf("%s ends with %q, not with %q", description, end, ending)
	}
}

func TestHistoryAndUndoStayWithinTheBudget(t *testing.T) {
	for name, line := range map[string]string{"plain": "a line of text\n", "escaped": "\t\"\\\"\n", "empty lines": "\n"} {
		t.Run(name, func(t *testing.T) {
			files := tree{}
			for i := range 200 {
				files[fmt.Sprintf("src/%d.txt", i)] = strings.Repeat(line, 200)
			}
			h := startServer(t, files)
			h.mustCall("delete_file", args{"path": "src", "recursive": true})

			assertWithinBudget(t, "a listing", h.mustCall("history", args{}), "give id")
			assertWithinBudget(t, "a listing with diffs", h.mustCall("history", args{"diff": true}), "id 1 and path")
			assertWithinBudget(t, "one change", h.mustCall("history", args{"id": 1}), "id 1 and path")
			assertWithinBudget(t, "a dry run", h.mustCall("undo", args{"dryRun": true}), "fewer files")
			assertWithinBudget(t, "an undo", h.mustCall("undo", args{}), "id 2 and path")
			assertWithinBudget(t, "a redo", h.mustCall("redo", args{}), "id 3 and path")
			if text := h.callForText("history", args{"id": 1, "path": "src/199.txt"}); strings.Count(text, "-"+line) < 200 {
				t.Errorf("the hint does not name the command for the file's diff: %.300q", text)
			}
		})
	}
}

func TestHistoryPagesThroughEveryChange(t *testing.T) {
	const changes = 120
	h := startServer(t, nil)
	for i := range changes {
		h.mustCall("write_file", args{"path": strings.Repeat("long/", 40) + strconv.Itoa(i), "content": "x"})
	}
	if listed := strings.Count(h.callForText("history", args{"limit": changes}), "Change "); listed != changes {
		t.Errorf("a limit of %d lists %d", changes, listed)
	}
	listed := 0
	for next := (args{}); next != nil; {
		reply := h.mustCall("history", next)
		listed += strings.Count(reply.Text, "Change ")
		next = nil
		if older := regexp.MustCompile(`set before to (\d+)\.$`).FindStringSubmatch(reply.Structured.Notice); older != nil {
			next = args{"before": older[1]}
		}
	}
	if listed != changes {
		t.Errorf("the pages list %d of %d changes", listed, changes)
	}
}
