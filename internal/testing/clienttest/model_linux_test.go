package clienttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// obj is a free-form JSON object.
type obj = map[string]any

// call is a use of a tool. A Codex tool in a namespace is "namespace/name", and a patch is a bare string.
type call struct {
	tool      string
	arguments any
}

// model responds to each prompt with its scripted calls, one per request, and then with "Done.".
// It implements a minimal part of the APIs of Anthropic, Google and OpenAI.
type model struct {
	mu       sync.Mutex
	pending  map[string][]call // by prompt
	requests []string
}

func (m *model) addScript(prompt string, calls ...call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pending[prompt] = calls
}

func (m *model) countPending(prompt string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.pending[prompt])
}

// listRequests returns the bodies of all requests so far.
func (m *model) listRequests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) hasReceived(text string) bool {
	return slices.ContainsFunc(m.listRequests(), func(request string) bool { return strings.Contains(request, text) })
}

// takeNextCall returns the call for a request, or nil, and an id for the reply. A request without tools is for a title.
func (m *model) takeNextCall(request string) (*call, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	id := fmt.Sprintf("%06d", len(m.requests))
	var offer struct{ Tools []json.RawMessage }
	_ = json.Unmarshal([]byte(request), &offer)
	latest := ""
	for prompt, calls := range m.pending {
		mentioned := strings.LastIndex(request, prompt)
		if len(calls) > 0 && mentioned >= 0 && (latest == "" || mentioned > strings.LastIndex(request, latest)) {
			latest = prompt
		}
	}
	if latest == "" || len(offer.Tools) == 0 {
		return nil, id
	}
	next := m.pending[latest][0]
	m.pending[latest] = m.pending[latest][1:]
	return &next, id
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	encodeEvents, known := map[string]func(*call, string) []obj{
		"messages": anthropicEvents, "responses": openAIEvents, "streamGenerateContent": googleEvents,
	}[r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]]
	if !known || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range encodeEvents(m.takeNextCall(string(body))) {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func anthropicEvents(c *call, id string) []obj {
	block, delta, reason := obj{"type": "text", "text": ""}, obj{"type": "text_delta", "text": "Done."}, "end_turn"
	if c != nil {
		block = obj{"type": "tool_use", "id": "toolu_" + id, "name": c.tool, "input": obj{}}
		delta = obj{"type": "input_json_delta", "partial_json": encode(c.arguments)}
		reason = "tool_use"
	}
	usage := obj{"input_tokens": 1, "output_tokens": 1}
	return []obj{
		{"type": "message_start", "message": obj{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []obj{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": obj{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

func googleEvents(c *call, _ string) []obj {
	part := obj{"text": "Done."}
	if c != nil {
		part = obj{"functionCall": obj{"name": c.tool, "args": c.arguments}}
	}
	return []obj{{"candidates": []obj{{"finishReason": "STOP", "content": obj{"role": "model", "parts": []obj{part}}}}}}
}

func openAIEvents(c *call, id string) []obj {
	item := obj{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []obj{{"type": "output_text", "text": "Done."}}}
	if c != nil {
		item = obj{"type": "function_call", "call_id": "call_" + id, "name": c.tool, "arguments": encode(c.arguments)}
		if namespace, name, found := strings.Cut(c.tool, "/"); found {
			item["namespace"], item["name"] = namespace, name
		}
		if patch, isBare := c.arguments.(string); isBare {
			item = obj{"type": "custom_tool_call", "call_id": "call_" + id, "name": c.tool, "input": patch}
		}
	}
	return []obj{
		{"type": "response.created", "response": obj{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": obj{"id": "resp_" + id}},
	}
}
