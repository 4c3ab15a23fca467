package clients

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Response is a hook's result in a client-independent form. The zero value lets the agent continue silently.
// No Response approves a call: the client's own permission rules always apply.
type Response struct {
	// Warning is shown to the person.
	Warning string
	// Context is text for the model. It must be empty unless [Event.AcceptsContext] is true.
	Context string
	// StopReason, for a CallStarted event, asks the person before the call runs.
	// If [Event.CanAsk] is false, it denies the call.
	StopReason string
	// PromptResult, for a Prompted event, is shown to the person, and keeps the prompt from the model.
	PromptResult string

	// ask is the value of [Event.CanAsk], for the encoders.
	ask bool
}

// hookOutput has the members that Claude Code's output format defines. Most other clients accept a subset of them.
type hookOutput struct {
	SystemMessage string              `json:"systemMessage,omitempty"`
	Decision      string              `json:"decision,omitempty"`
	Reason        string              `json:"reason,omitempty"`
	Specific      *hookSpecificOutput `json:"hookSpecificOutput,omitempty"`
}

type hookSpecificOutput struct {
	EventName string `json:"hookEventName"`
	Context   string `json:"additionalContext,omitempty"`
	Decision  string `json:"permissionDecision,omitempty"`
	Reason    string `json:"permissionDecisionReason,omitempty"`
}

// getClient returns the sender of e. The first release's hooks name no client, and all belong to Claude Code.
func (e *Event) getClient() *Client { return cmp.Or(Find(e.Client), claudeCode) }

// AcceptsContext reports whether [Response.Context] reaches the model that the person talks to.
func (e *Event) AcceptsContext() bool {
	return e.Subagent == "" && slices.Contains(e.getClient().contextEvents, e.Name)
}

// CanAsk reports whether [Response.StopReason] prompts the person instead of denying the call.
// Claude Code does not reliably prompt in bypassPermissions mode.
func (e *Event) CanAsk() bool {
	return e.getClient().canAsk && e.PermissionMode != "bypassPermissions"
}

// EncodeResponse returns the hook's standard output in the sender's format: zero or more lines of JSON.
// For a response with only a Warning, it needs only the Client and Name of e.
func (e *Event) EncodeResponse(response Response) string {
	response.ask = e.CanAsk()
	if encode := e.getClient().encodeResponse; encode != nil {
		return encode(e, response)
	}
	return encodeLine(newHookOutput(e, response))
}

func newHookOutput(event *Event, response Response) hookOutput {
	output := hookOutput{SystemMessage: response.Warning}
	if response.PromptResult != "" {
		output.Decision, output.Reason = "block", response.PromptResult
	}
	if response.Context != "" || response.StopReason != "" {
		output.Specific = &hookSpecificOutput{EventName: event.Name, Context: response.Context}
	}
	if response.StopReason != "" {
		output.Specific.Decision, output.Specific.Reason = "deny", response.StopReason
		if response.ask {
			output.Specific.Decision = "ask"
		}
	}
	return output
}

// encodeLine returns value as one line of JSON, or "" if value is zero.
func encodeLine[T comparable](value T) string {
	var zero T
	if value == zero {
		return ""
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // structs of strings and booleans always encode
	return line.String()
}
