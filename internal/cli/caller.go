package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"undofs/internal/agent/clients"
	"undofs/internal/spool"
	"undofs/journal"
	"undofs/journal/types"
	"undofs/tools"
)

// identifyCaller returns the function with which the server finds the session and turn of a tool call:
// from a hook's announcement or, without one, from the call itself.
func identifyCaller(j *journal.Journal) func(context.Context, tools.CallInfo) (journal.Origin, error) {
	fixedSession, files := os.Getenv("UNDOFS_SESSION"), spool.New(j.Dir())
	return func(ctx context.Context, info tools.CallInfo) (origin journal.Origin, err error) {
		agent, id := clients.Identify(info.Client, info.Meta)
		call := spool.Call{Origin: types.Origin{Client: agent.Client}, Tool: info.Tool, ID: id, Parent: info.ProcessID, Time: time.Now()}
		origin, isAnnounced := files.Claim(call, sync.OnceValue(func() string {
			var arguments map[string]any
			_ = json.Unmarshal(info.Arguments, &arguments) // anything but an object has no arguments
			return clients.Digest(arguments)
		}))
		if !isAnnounced && agent.Session != "" {
			agent.Session = cmp.Or(fixedSession, agent.Session)
			if origin.Session = agent.Session; !info.ReadOnly { // a read needs no turn, and so no lock
				origin.Turn, err = j.JoinTurn(ctx, agent)
			}
		}
		if origin.Client != "" {
			files.RecordActivity(origin.Client, spool.Server)
		}
		if fixedSession != "" && origin.Session != fixedSession {
			return journal.Origin{Client: origin.Client}, err
		}
		return origin, err
	}
}
