package clients

import (
	"os"
	"slices"
	"strings"

	"undofs/journal/types"
)

// Identify returns the caller of a tool call and the ID that hooks get for the call, as far as they are known,
// from its _meta and from mcpName, the name in the client's clientInfo.
// A program that embeds a client sends its own mcpName, so every client's members of meta are checked.
func Identify(mcpName string, meta map[string]any) (caller types.Agent, callID string) {
	// The server's CLAUDE_CODE_SESSION_ID is stale after /clear, so only a hook can identify Claude Code's session.
	callID = as[string](meta["claudecode/toolUseId"])
	for _, c := range All {
		if slices.ContainsFunc(c.mcpNames, func(prefix string) bool { return strings.HasPrefix(mcpName, prefix) }) {
			caller.Client = c.Name
		}
	}
	codexTurn, copilotSession := object(meta).object("x-codex-turn-metadata"), os.Getenv("COPILOT_AGENT_SESSION_ID")
	switch {
	case codexTurn != nil || caller.Client == codex.Name:
		caller.Client, caller.Session = codex.Name, as[string](meta["sessionId"])
		// A subagent has a thread and turns of its own.
		if thread := as[string](meta["threadId"]); thread == "" || thread == caller.Session {
			caller.TurnKey = codexTurn.text("turn_id")
		}
	// Another client that was started from Copilot's shell inherits the variable.
	case copilotSession != "" && (caller.Client == "" || caller.Client == copilotCLI.Name) && callID == "":
		caller.Client, caller.Session = copilotCLI.Name, copilotSession
	}
	return caller, callID
}
