package review

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// request sends a request as the page does, after passing it to alter if that is not nil.
func (p *fixture) request(method, address, body string, alter func(*http.Request)) (*http.Response, string) {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, address, strings.NewReader(body))
	treetest.Must(p.t, err)
	if method == http.MethodPost {
		request.Header.Set("Origin", "http://"+request.Host)
	}
	if alter != nil {
		alter(request)
	}
	response, err := new(http.Transport).RoundTrip(request)
	treetest.Must(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	treetest.Must(p.t, err)
	return response, string(text)
}

func get[Response any](p *fixture, address string) (result Response) {
	p.t.Helper()
	response, text := p.request(http.MethodGet, p.server.Address()+"api/"+address, "", nil)
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		p.t.Fatalf("%s: %s: %s", address, response.Status, text)
	}
	return result
}

var firstRevision = encodeRevision(types.Revision{ID: 1})

func TestOnlyThePageIsServed(t *testing.T) {
	p := newFixture(t, nil)
	p.runTurn("private", treetest.Tree{"a": "a\n"})
	p.startServer(p.dir)
	page, root := p.server.Address(), "http://"+p.server.listener.Addr().String()+"/"
	origin := func(value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set("Origin", value) }
	}
	const undo = `{"change": 1}`
	for name, c := range map[string]struct {
		method, address, body string
		alter                 func(*http.Request)
		expected              int
	}{
		"the page":             {"GET", page, "", nil, http.StatusOK},
		"no token":             {"GET", root + "api/outline", "", nil, http.StatusForbidden},
		"nothing":              {"GET", root, "", nil, http.StatusForbidden},
		"another token":        {"POST", root + "TOKEN/api/undo", undo, nil, http.StatusForbidden},
		"another host":         {"GET", page + "api/outline", "", func(r *http.Request) { r.Host = "other.example" }, http.StatusForbidden},
		"another origin":       {"POST", page + "api/undo", undo, origin("http://other.example"), http.StatusForbidden},
		"another origin reads": {"GET", page + "api/outline", "", origin("null"), http.StatusForbidden},
		"no origin":            {"POST", page + "api/undo", undo, origin(""), http.StatusForbidden},
		"an undo by GET":       {"GET", page + "api/undo?change=1", undo, nil, http.StatusMethodNotAllowed},
		"not JSON":             {"POST", page + "api/undo", "change=1", nil, http.StatusBadRequest},
		"no such asset":        {"GET", page + "server.go", "", nil, http.StatusNotFound},
		"beyond the assets":    {"GET", page + "..%2Fserver.go", "", nil, http.StatusBadRequest},
		"no such selection":    {"GET", page + "api/work?selection=0.0.0.", "", nil, http.StatusBadRequest},
	} {
		response, text := p.request(c.method, c.address, c.body, c.alter)
		if response.StatusCode != c.expected || strings.Contains(text, "private") || response.Header.Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%s: %s: %s", name, response.Status, text)
		}
	}
	p.assertTree(treetest.Tree{"a": "a\n"})

	first, _ := p.request(http.MethodGet, p.server.OneTimeAddress(), "", nil)
	second, _ := p.request(http.MethodGet, p.server.OneTimeAddress(), "", nil)
	if !strings.HasSuffix(page, first.Header.Get("Location")) || first.StatusCode != http.StatusSeeOther || second.StatusCode != http.StatusForbidden {
		t.Errorf("the one-time address gave %s and then %s", first.Status, second.Status)
	}
}

func TestThePageStaysInItsDirectory(t *testing.T) {
	p := newFixture(t, treetest.Tree{"in": treetest.Directory})
	p.runTurn("Elsewhere", treetest.Tree{"out": "SECRET\n"})
	p.runTurn("Both", treetest.Tree{"out": "SECRET 2\n", "in/a": "a\n"})
	outside := []string{"../out", filepath.Join(p.dir, "out")}
	if treetest.HasSymlinks() {
		treetest.Must(t, os.Symlink(p.dir, filepath.Join(p.dir, "in", "up")))
		outside = append(outside, "up/out")
	}
	p.startServer(filepath.Join(p.dir, "in"))
	api := p.server.Address() + "api/"

	turns := get[outline](p, "outline").Sessions[0].Turns
	listed := get[changesetResponse](p, "work?selection="+turns[0].Selection)
	if len(turns) != 1 || len(listed.Files) != 1 || listed.Files[0].Name != "a" {
		t.Fatalf("the page lists %+v and %+v", turns, listed.Files)
	}
	if len(listed.Skipped) != 1 || listed.Skipped[0].Text != "1 path beyond this directory." {
		t.Errorf("actual skipped list %+v, expected a count of the path outside", listed.Skipped)
	}
	for _, name := range outside {
		key := url.PathEscape(name)
		for _, mode := range []string{"change", "now", "whole"} {
			if response, text := p.request(http.MethodGet, api+"version?at="+url.QueryEscape(firstRevision)+"&mode="+mode+"&path="+url.QueryEscape(key), "", nil); response.StatusCode < 400 {
				t.Errorf("%s is shown: %s", name, text)
			}
		}
		body := fmt.Sprintf(`{"path": %q, "at": %q, "disk": %q}`, key, firstRevision, getFingerprint(filepath.Join(p.dir, "out")))
		if response, text := p.request(http.MethodPost, api+"restore", body, nil); response.StatusCode < 400 {
			t.Errorf("%s can be restored: %s", name, text)
		}
	}
	if response, text := p.request(http.MethodPost, api+"undo", `{"change": 1}`, nil); response.StatusCode < 400 {
		t.Errorf("a change elsewhere can be undone: %s", text)
	}
	p.request(http.MethodPost, api+"undo", `{"change": 2}`, nil)
	if tree := treetest.Read(t, p.dir); tree["out"] != "SECRET 2\n" || tree["in/a"] != "" {
		t.Errorf("undoing a change on both sides left %v", tree)
	}
}

func TestOutlineIsPaginated(t *testing.T) {
	p := newFixture(t, nil)
	for i := range pageTurns + 2 {
		p.agent = types.Agent{Session: fmt.Sprint(i), Client: "agent"}
		p.runTurn("Work", treetest.Tree{"a": makeLines(i + 1)})
	}
	p.startServer(p.dir)
	first := get[outline](p, "outline")
	p.runTurn("Newer", treetest.Tree{"b": "b\n"})
	again := get[outline](p, fmt.Sprint("outline?from=", first.From))
	older := get[outline](p, fmt.Sprint("outline?older=true&from=", first.From))
	actual := fmt.Sprint(len(first.Sessions), first.More, len(again.Sessions), len(again.Sessions[0].Turns), len(older.Sessions), older.More)
	if expected := fmt.Sprint(pageTurns, true, pageTurns, 2, pageTurns+2, false); actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestAnIdleServerStops(t *testing.T) {
	p := newFixture(t, nil)
	server, err := Listen(Options{Journal: p.journal, Dir: p.dir, IdleTimeout: time.Millisecond})
	p.must(err)
	p.must(server.Serve(t.Context()))
	if connection, err := net.Dial("tcp", server.listener.Addr().String()); err == nil {
		connection.Close()
		t.Error("the port is still open")
	}
}

func TestPastSymlinkIsReportedAsASymlink(t *testing.T) {
	treetest.RequireSymlinks(t)
	p := newFixture(t, nil)
	p.runTurn("Link", treetest.Tree{"link": treetest.LinkIfSupported("a")})
	p.startServer(p.dir)
	notes := get[diffResponse](p, "version?mode=now&path=link&at="+url.QueryEscape(firstRevision)).Notes
	if !slices.Contains(notes, "The file is now as it was then.") {
		t.Errorf("the page says %q", notes)
	}
}

func TestTimelineShowsAnAppendWhoseWholeFileIsNotSaved(t *testing.T) {
	p := newFixture(t, treetest.Tree{"log": makeLines(100_000)})
	p.startServer(p.dir)
	boundary, err := p.journal.Boundary(fsops.Rules{Allowed: []string{p.dir}})
	p.must(err)
	appendLine := func(plan *journal.Plan) error {
		return plan.Append("log", func([]byte) ([]byte, error) { return []byte("more\n"), nil })
	}
	_, err = p.journal.Commit(t.Context(), journal.Request{Boundary: boundary, Session: "server", Tool: "append_file", Build: appendLine})
	p.must(err)
	response := get[diffResponse](p, "version?mode=change&path=log&at="+url.QueryEscape(encodeRevision(types.Revision{ID: 1})))
	if len(response.Parts) != 1 || response.Parts[0].NewLines != response.Parts[0].OldLines+1 {
		t.Errorf("parts = %+v, expected one that adds a line", response.Parts)
	}
}
