package clients

import (
	"strings"
	"testing"
)

func TestEncodeResponse(t *testing.T) {
	const (
		ask     = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"r"}}`
		deny    = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"r"}}`
		context = `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"c"}}`
	)
	stop, note, result := Response{StopReason: "r"}, Response{Context: "c"}, Response{PromptResult: "p"}
	for _, test := range []struct {
		event    Event
		response Response
		expected string
	}{
		{Event{Name: "PreToolUse"}, Response{}, ""},
		{Event{Name: "PreToolUse"}, Response{Warning: "w"}, `{"systemMessage":"w"}`},
		{Event{Client: "claude-code", Name: "PreToolUse"}, stop, ask},
		{Event{Client: "claude-code", Name: "PreToolUse", PermissionMode: "bypassPermissions"}, stop, deny},
		{Event{Client: "claude-code", Name: "UserPromptSubmit"}, note, context},
		{Event{Client: "claude-code", Name: "UserPromptSubmit"}, result, `{"decision":"block","reason":"p"}`},
		{Event{Client: "codex", Name: "PreToolUse"}, stop, deny},
		{Event{Client: "codex", Name: "UserPromptSubmit"}, note, context},
		{Event{Client: "gemini", Name: "BeforeTool"}, stop, `{"decision":"deny","reason":"r"}`},
		{Event{Client: "gemini", Name: "BeforeAgent"}, result, `{"decision":"deny","reason":"p"}`},
		{Event{Client: "copilot-cli", Name: "PreToolUse"}, stop, ask},
		{Event{Client: "copilot-cli", Name: "UserPromptSubmit"}, result, `{"handled":true,"responseContent":"p"}`},
		{
			Event{Client: "copilot-cli", Name: "PostToolUse"}, Response{Warning: "w", Context: "c"},
			`{"message":"w","type":"progress"}` + "\n" + `{"additionalContext":"c"}`,
		},
		{Event{Client: "cursor", Name: "preToolUse"}, Response{}, `{}`},
		{Event{Client: "cursor", Name: "preToolUse"}, stop, `{"permission":"deny","user_message":"r","agent_message":"r"}`},
		{Event{Client: "cursor", Name: "beforeSubmitPrompt"}, note, `{"continue":true,"additional_context":"c"}`},
		{Event{Client: "cursor", Name: "beforeSubmitPrompt"}, result, `{"continue":false,"user_message":"p"}`},
		{Event{Client: "cursor", Name: "postToolUse"}, note, `{"additional_context":"c"}`},
		{Event{Client: "vscode", Name: "PreToolUse"}, stop, ask},
		{Event{Client: "vscode", Name: "UserPromptSubmit"}, result, `{"continue":false,"stopReason":"p"}`},
	} {
		if actual := strings.TrimSuffix(test.event.EncodeResponse(test.response), "\n"); actual != test.expected {
			t.Errorf("%s %s, %+v: got %s, expected %s", test.event.Client, test.event.Name, test.response, actual, test.expected)
		}
	}
}

func TestAcceptsContext(t *testing.T) {
	for _, test := range []struct {
		event    Event
		expected bool
	}{
		{Event{Client: "claude-code", Name: "PostToolUse"}, true},
		{Event{Client: "claude-code", Name: "PostToolUse", Subagent: "a1"}, false},
		{Event{Client: "claude-code", Name: "Stop"}, false},
	} {
		if actual := test.event.AcceptsContext(); actual != test.expected {
			t.Errorf("%s, subagent %q: AcceptsContext() = %v, expected %v", test.event.Name, test.event.Subagent, actual, test.expected)
		}
	}
}
