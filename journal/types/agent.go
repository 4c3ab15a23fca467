package types

import "time"

// Agent is the sender of a hook event.
type Agent struct {
	Session string
	Client  string
	// TurnKey is the client's ID for the turn, if it has one.
	TurnKey string
	// Subagent is the ID of the subagent that caused the event, or empty for the session's main agent.
	Subagent string
	// RepliedAt is when the hook replied to the client, if it did so before recording the event.
	RepliedAt time.Time
}

// Prompt is a person's request to an agent.
type Prompt struct {
	Text string
	// Project is the session's working directory, and Cwd is the agent's current one. Both are canonical, or empty.
	Project, Cwd string
}
