package spool

import (
	"fmt"
	"os"
	"time"

	"undofs/journal/types"
)

// callTTL is the age at which an unclaimed announcement is ignored. It must exceed any wait for permission.
const callTTL = 24 * time.Hour

// Call is a call of one of the server's tools. A hook receives it first, with the session, and then the server does, often without.
type Call struct {
	Origin types.Origin
	Tool   string
	ID     string // the client's call ID, if it sends one
	// Digest identifies the call's arguments.
	Digest string
	// Parent is the ID of the process that started the hook or the server. Most clients start both from one process.
	Parent int
	Time   time.Time
}

// Announce records call for the server that will receive it. A second hook that announces it writes the same file.
func (s Spool) Announce(call Call) error {
	name := hashName(call.Origin.Session) + "-" + hashName(fmt.Sprintf("%q %q %q", call.ID, call.Tool, call.Digest))
	return s.writeJSON(s.getPath("calls", name), call)
}

// Claim removes the announcement that best matches a call that a server has received, and returns its origin, or else call.Origin.
// Among equal matches it takes the newest, because the announcement of a denied call is never claimed.
// getDigest replaces call.Digest, and is called only if there is an announcement to compare with.
func (s Spool) Claim(call Call, getDigest func() string) (origin types.Origin, found bool) {
	var best Call
	bestPath, bestRank := "", 0
	for _, path := range listPaths(s.getPath("calls"), "") {
		var announced Call
		if !readJSON(path, &announced) || call.Time.Sub(announced.Time) > callTTL {
			continue
		}
		if rank := announced.rankMatch(call, getDigest); rank > bestRank || rank == bestRank && announced.Time.After(best.Time) {
			best, bestPath, bestRank = announced, path, rank
		}
	}
	if bestRank == 0 {
		return call.Origin, false
	}
	_ = os.Remove(bestPath)
	return best.Origin, true
}

// rankMatch returns 0 if c is not the received call. A greater rank is more reliable.
func (c Call) rankMatch(received Call, getDigest func() string) int {
	switch client := received.Origin.Client; {
	case received.ID != "" && received.ID == c.ID:
		return 4
	case received.ID != "", received.Tool != c.Tool, client != "" && client != c.Origin.Client:
		return 0
	case c.Digest == getDigest() && c.Parent == received.Parent:
		return 3
	case c.Digest == getDigest():
		return 2
	case c.Parent == received.Parent: // the client or another hook has modified the arguments
		return 1
	}
	return 0
}

// RemoveAnnouncements removes the unclaimed announcements of session, at the end of its turn.
func (s Spool) RemoveAnnouncements(session string) {
	for _, path := range listPaths(s.getPath("calls"), hashName(session)) {
		_ = os.Remove(path)
	}
}
