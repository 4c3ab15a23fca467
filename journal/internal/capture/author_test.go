//go:build unix

package capture

import (
	"slices"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

func TestDecideAuthor(t *testing.T) {
	const changeTime = int64(time.Hour)
	// newCandidate returns a running call in the work tree /p. Each option is a word of description, whose first is the session.
	newCandidate := func(description string) *candidate {
		words := strings.Fields(description)
		c := &candidate{Call: &Call{Session: words[0], Roots: []snapshot.Root{{Path: "/p"}}}}
		for _, word := range words[1:] {
			map[string]func(){
				"read-only":  func() { c.Class = types.ReadOnlyCall },
				"explicit":   func() { c.Class = types.ExplicitCall },
				"check":      func() { c.Class = types.CheckCall },
				"names":      func() { c.Paths = []string{"/p/d/f"} },
				"names-dir":  func() { c.Paths = []string{"/p/d"} },
				"recursive":  func() { c.Subtrees = c.Paths },
				"above":      func() { c.Roots[0].Path = "/" },
				"returns":    func() { c.outcome = returns },
				"denied":     func() { c.outcome = denied },
				"asked":      func() { c.AskedPermission = true },
				"background": func() { c.Background = true },
				"ended":      func() { c.EndTime = 1 },
				"started+1":  func() { c.runStart = changeTime + 1 },
				"until-1":    func() { c.runEnd = changeTime - 1 },
				"overdue":    func() { c.isOverdue = true },
			}[word]()
		}
		return c
	}
	// expected is the author's session, then "?" if it is uncertain, "!" if that is provisional, and the rivals' sessions.
	for _, c := range []struct{ calls, path, expected string }{
		{"a returns", "/p/d/f", "a"},
		{"a", "/p/d/f", "a?!"},
		{"a returns", "/q/f", ""},
		{"a returns read-only", "/p/d/f", ""},
		{"a returns explicit", "/p/d/f", ""},
		{"a returns explicit names", "/p/d/f", "a"},
		{"a returns explicit names-dir", "/p/d/f", ""},
		{"a returns explicit names-dir recursive", "/p/d/f", "a"},
		{"a returns check", "/p/d/f", "a?"},
		{"a returns check", "/p/ignored", "a"},
		{"a returns, b", "/p/d/f", "a?!b"},
		{"a returns, a", "/p/d/f", "a"},
		{"a returns, b check", "/p/d/f", "a"},
		{"a returns, b explicit names", "/p/d/f", "b?!"},
		{"a asked, b", "/p/d/f", "b?!a"},
		{"a returns, b denied", "/p/d/f", "a"},
		{"a returns started+1", "/p/d/f", ""},
		{"a returns started+1, b", "/p/d/f", "b?!"},
		{"a returns until-1", "/p/d/f", "a?"},
		{"a overdue", "/p/d/f", "a?"},
		{"a overdue until-1", "/p/d/f", ""},
		{"a returns, b explicit names ended", "/p/d/f", "b"},
		{"a explicit names ended until-1", "/p/d/f", ""},
		{"a background", "/p/d/f", "a?"},
		{"a returns, b background", "/p/d/f", "a"},
		{"a returns, b background", "/p/ignored", "a?!b"},
		{"a returns, b background names", "/p/d/f", "b"},
		{"a returns", "/p/nested/f", ""},
		{"a returns above", "/p/d/f", "a"},
		{"a returns above, b", "/p/d/f", "b?!"},
	} {
		var candidates []*candidate
		for description := range strings.SplitSeq(c.calls, ",") {
			candidates = append(candidates, newCandidate(description))
		}
		slices.SortStableFunc(candidates, compareLikelihood)
		v := decideAuthor(&evidence{
			Step: store.Step{Path: c.path}, paths: []string{c.path}, time: changeTime, isIgnored: c.path == "/p/ignored",
			findWorkTree: func(path string) (workTree string) {
				for _, root := range []string{"/p", "/p/nested"} {
					if fsops.Within(path, root) {
						workTree = root
					}
				}
				return workTree
			},
		}, candidates)
		actual := ""
		if v.author != nil {
			actual = v.author.Session + map[bool]string{true: "?"}[v.uncertain] + map[bool]string{true: "!"}[v.isProvisional]
		}
		for _, rival := range v.rivals {
			actual += rival.Session
		}
		if actual != c.expected {
			t.Errorf("calls %q, path %s: verdict = %q, expected %q", c.calls, c.path, actual, c.expected)
		}
	}
}
