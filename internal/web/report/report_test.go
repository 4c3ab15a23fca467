package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// generateReport returns the page of a history in which each tree is written as one change, ten minutes after the last.
func generateReport(t *testing.T, origin journal.Origin, changes ...treetest.Tree) string {
	t.Helper()
	return generateReportIn(t, nil, origin, changes...)
}

// generateReportIn is generateReport in a directory that already holds initial.
func generateReportIn(t *testing.T, initial treetest.Tree, origin journal.Origin, changes ...treetest.Tree) string {
	t.Helper()
	dir, now := fsops.Canonical(t.TempDir()), time.Now()
	treetest.Write(t, dir, initial)
	j, err := journal.Open(t.TempDir(), journal.Options{Now: func() time.Time { return now }})
	treetest.Must(t, err)
	defer j.Close()
	boundary, err := j.Boundary(fsops.Rules{Allowed: []string{dir}})
	treetest.Must(t, err)
	for _, tree := range changes {
		now = now.Add(10 * time.Minute)
		_, err := j.Commit(t.Context(), journal.Request{Origin: origin, Boundary: boundary, Build: func(p *journal.Plan) error {
			for name, content := range tree {
				if err := p.Write(filepath.Join(dir, name), []byte(content)); err != nil {
					return err
				}
			}
			return nil
		}})
		treetest.Must(t, err)
	}
	var page strings.Builder
	options := Options{Query: types.Query{Scope: types.Scope{Boundary: boundary, Paths: []string{dir}}}, Dir: dir}
	_, err = Write(t.Context(), &page, j, options)
	treetest.Must(t, err)
	return page.String()
}

var agent = journal.Origin{Session: "s", Client: "client", Tool: "write_file"}

func assertContains(t *testing.T, page string, expectedTexts ...string) {
	t.Helper()
	for _, expected := range expectedTexts {
		if !strings.Contains(page, expected) {
			t.Errorf("the page lacks %q", expected)
		}
	}
}

func TestDiffs(t *testing.T) {
	for name, c := range map[string]struct{ before, after, expected string }{
		"numbers and words": {"a\nsize = 128\n", "new\na\nsize = 512\n", `<div class="row add"><i></i><i data-line="3"></i><code>size = <span class="changed">512</span></code>`},
		"binary":            {"\x00", "\x00\x01", `binary, 1 B → 2 B`},
		"many lines":        {"", strings.Repeat("x\n", 10_000), `Omitted: 9,500 more lines. <code>undofs show 2</code>`},
		"no difference":     {"a", "a", `ended as before`},
	} {
		t.Run(name, func(t *testing.T) {
			assertContains(t, generateReport(t, agent, treetest.Tree{"f": c.before}, treetest.Tree{"f": c.after}), c.expected)
		})
	}
}

func TestTotalsAreTheNetEffect(t *testing.T) {
	page := generateReport(t, agent, treetest.Tree{"f": "1\n2\n3\n"}, treetest.Tree{"f": "4\n"}, treetest.Tree{"f": "5\n6\n"})
	assertContains(t, page, `<b>1</b> file changed`, `<b class="plus">+2</b>`, `<b class="minus">−0</b>`, `<b>3</b> changes`)
}

func TestPrivateContentsAreWithheld(t *testing.T) {
	origin := agent
	origin.Command = "echo HIDDEN0 >> .env.local"
	page := generateReport(t, origin,
		treetest.Tree{"ignored-later": "HIDDEN1\n", ".env.local": "HIDDEN2\n", ".env.example": "SHOWN\n"},
		treetest.Tree{".gitignore": "ignored-later\n", ".env.local": "HIDDEN3\n"},
		treetest.Tree{"id": "-----BEGIN PRIVATE KEY-----\nHIDDEN4\n", "a.txt": "postgres://me:HIDDEN5@db\n", "ignored-later": ""})
	assertContains(t, page, "ignored-later", ".env.local", "SHOWN", "ignored by git, so not shown", "postgres://me:[masked]@db", "--include-ignored")
	assertNothingHidden(t, page)
}

func TestAValueIsMaskedWhereverItOccurs(t *testing.T) {
	origin := agent
	origin.Command = "sed -i s/HIDDEN1-old/HIDDEN2-new/ .env && deploy --token HIDDEN3"
	page := generateReport(t, origin,
		treetest.Tree{".env": "DB_HOST=HIDDEN1-old\n", "a.txt": "HIDDEN3 and HIDDEN4\n"},
		treetest.Tree{".env": "DB_HOST=HIDDEN2-new\n", "copy": "DB_HOST=HIDDEN2-new\n", "named-HIDDEN1-old": "x\n"},
		treetest.Tree{"b.txt": "amqp://me:HIDDEN4@queue\n"})
	assertContains(t, page, "DB_HOST=[masked]", "named-[masked]", "[masked] and [masked]", "s/[masked]/[masked]/")
	assertNothingHidden(t, page)
}

func TestValuesOfUnchangedFilesAreMasked(t *testing.T) {
	origin := agent
	origin.Command = "cat .env keys/deploy > copy"
	onDisk := treetest.Tree{".gitignore": "keys/\n", "api/.env": "HOST=HIDDEN1\n", "keys/deploy": "HIDDEN2\n"}
	page := generateReportIn(t, onDisk, origin, treetest.Tree{"copy": "HOST=HIDDEN1\nHIDDEN2\n"})
	assertContains(t, page, "HOST=[masked]")
	assertNothingHidden(t, page)
}

func TestSettingsInALargeIgnoredDirectoryAreMasked(t *testing.T) {
	onDisk := treetest.Tree{".gitignore": "data/\n", "data/.env": "A=HIDDEN1\n", "data/db/prod.yml": "user: HIDDEN2\n", "data/api-token": "HIDDEN3\n"}
	for i := range maxIgnoredFiles {
		onDisk[fmt.Sprint("data/sample", i)] = "ordinary\n"
	}
	page := generateReportIn(t, onDisk, agent, treetest.Tree{"copy": "HIDDEN1 HIDDEN2 HIDDEN3 ordinary\n"})
	assertContains(t, page, "[masked] [masked] [masked] ordinary")
}

func assertNothingHidden(t *testing.T, page string) {
	t.Helper()
	if offset := strings.Index(page, "HIDDEN"); offset >= 0 {
		t.Errorf("the page contains %s", page[offset:offset+len("HIDDEN0")])
	}
}

func TestThePageIsBounded(t *testing.T) {
	many := treetest.Tree{}
	for i := range maxChangeFiles + 5 {
		many[fmt.Sprint(i)] = strings.Repeat(strings.Repeat("x", 2*maxLineBytes)+"\n", maxFileLines/4)
	}
	page := generateReport(t, agent, treetest.Tree{"old": "early\n"}, many)
	assertContains(t, page, "Omitted: 5 more files", "1,000 bytes omitted", "the diffs of 1 older change", "Omitted: the diff. <code>undofs show 1</code>")
	if len(page) > 2*maxPageBytes {
		t.Errorf("the page takes %d bytes", len(page))
	}
}

// generateMarkupReport returns a report with markup and invisible characters in every field that holds user text.
func generateMarkupReport(t *testing.T) string {
	const markup = "\"'><img src=x>\u202e\x1b\xff"
	origin := journal.Origin{Session: markup, Client: markup, Tool: markup, Command: markup}
	return generateReport(t, origin, treetest.Tree{"a&lt;\u202e": "size = 1\n"}, treetest.Tree{"a&lt;\u202e": "size = 2\n</table><script>" + markup})
}

func assertEscaped(t *testing.T, page string) {
	t.Helper()
	assertContains(t, page, "a&amp;lt;", "&lt;script&gt;", `<span class="escape">\u202e</span><span class="escape">\x1b</span><span class="escape">\xff</span>`)
	for _, forbidden := range []string{"<script", "<img", "\u202e", "\x1b", "\xff", "\ufffd"} {
		if strings.Contains(page, forbidden) {
			t.Errorf("the page has %q", forbidden)
		}
	}
}

func TestTextStaysText(t *testing.T) { assertEscaped(t, generateMarkupReport(t)) }
