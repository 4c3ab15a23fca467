package spool

import (
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

func TestClaim(t *testing.T) {
	start := time.Now()
	call := func(session, id, digest string, parent int) Call {
		return Call{Origin: types.Origin{Session: session}, Tool: "undo", ID: id, Digest: digest, Parent: parent, Time: start}
	}
	otherClient, nextDay := call("", "", "x", 1), call("", "", "x", 1)
	otherClient.Origin.Client, nextDay.Time = "other", start.Add(callTTL+time.Hour)
	for name, c := range map[string]struct {
		announced []Call
		received  Call
		expected  string
	}{
		"by its ID":           {[]Call{call("a", "1", "x", 1), call("b", "2", "x", 1)}, call("", "1", "x", 1), "a"},
		"not by another ID":   {[]Call{call("a", "1", "x", 1)}, call("", "2", "x", 1), ""},
		"by its arguments":    {[]Call{call("a", "", "x", 2), call("b", "", "y", 1)}, call("", "", "x", 1), "a"},
		"by its process":      {[]Call{call("a", "", "x", 1), call("b", "", "x", 2)}, call("", "", "x", 1), "a"},
		"the newest":          {[]Call{call("a", "", "x", 1), call("b", "", "x", 1)}, call("", "", "x", 1), "b"},
		"not another process": {[]Call{call("a", "", "y", 2)}, call("", "", "x", 1), ""},
		"not another client":  {[]Call{call("a", "", "x", 1)}, otherClient, ""},
		"not an expired one":  {[]Call{call("a", "", "x", 1)}, nextDay, ""},
		"over its own origin": {[]Call{call("a", "", "x", 1)}, call("b", "", "x", 1), "a"},
	} {
		t.Run(name, func(t *testing.T) {
			spool := New(t.TempDir())
			for index, announced := range c.announced {
				announced.Time = start.Add(time.Duration(index) * time.Second)
				treetest.Must(t, spool.Announce(announced))
			}
			origin, found := spool.Claim(c.received, func() string { return c.received.Digest })
			if origin.Session != c.expected || found != (c.expected != "") {
				t.Errorf("origin = %+v, found = %v, expected session %q", origin, found, c.expected)
			}

			spool.RemoveAnnouncements("a")
			spool.RemoveAnnouncements("b")
			if remaining := listPaths(spool.getPath("calls"), ""); len(remaining) > 0 {
				t.Errorf("announcements = %q, expected none", remaining)
			}
		})
	}
}
