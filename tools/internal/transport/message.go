package transport

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// CallID identifies a request among those of all clients.
type CallID struct {
	httpRequest string // "" over stdio
	id          jsonrpc.ID
}

// Call describes a tool call or resource read that has arrived.
type Call struct {
	ID   CallID
	Tool string // "" for a resource read
	Size int    // of the message, in bytes
}

// Admit is called for each Call in the order of arrival. The transport calls release, once or more, when the
// request has ended. The SDK may have rejected it without running a handler, or over HTTP the handler may still be running.
type Admit func(Call) (release func())

var (
	errNotJSON = errors.New("the message is not valid JSON")
	errIDInUse = errors.New("the request's id is already in use")
)

// An envelope holds the members of a message that the transports use.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  parameters     `json:"params"`
}

type parameters struct {
	Name            string         `json:"name"`
	ProtocolVersion string         `json:"protocolVersion"`
	RequestID       jsontext.Value `json:"requestId"`

	start, end int64 // offsets in the message; the range includes the colon before the value
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (p *parameters) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type fields parameters // has no methods
	start := decoder.InputOffset()
	err := json.UnmarshalDecode(decoder, (*fields)(p))
	p.start, p.end = start, decoder.InputOffset()
	return err
}

// toMessage converts data, from which e was decoded. It is [jsonrpc.DecodeMessage], except
// that it does not parse a tool call again: that would scan large arguments three more times.
func (e *envelope) toMessage(data []byte) (jsonrpc.Message, error) {
	if id := parseID(e.ID); e.Version == "2.0" && e.Method == "tools/call" && id.IsValid() {
		params := bytes.TrimLeft(data[e.Params.start:e.Params.end], ": \t\r\n")
		return &jsonrpc.Request{ID: id, Method: e.Method, Params: bytes.Clone(params)}, nil
	}
	return jsonrpc.DecodeMessage(data)
}

// decodeJSON is json.Unmarshal with errors for a client. Invalid UTF-8 becomes U+FFFD.
func decodeJSON(data []byte, value any) error {
	err := json.Unmarshal(data, value, jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("a key is repeated: %w", err)
	}
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return errNotJSON
	}
	return err
}

// admitCall passes the message to admit if it is a tool call or resource read. release is never nil.
func (e *envelope) admitCall(admit Admit, httpRequest string, size int) (release func()) {
	if e.Method != "tools/call" && e.Method != "resources/read" {
		return func() {}
	}
	return admit(Call{ID: CallID{httpRequest, parseID(e.ID)}, Tool: e.Params.Name, Size: size})
}

// parseID returns the ID that the SDK would read from raw, or the zero ID if raw is invalid.
func parseID(raw []byte) jsonrpc.ID {
	message, err := jsonrpc.DecodeMessage(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s}`, raw))
	if err != nil {
		return jsonrpc.ID{}
	}
	return message.(*jsonrpc.Response).ID
}

// guessID finds the ID of a request that cannot be decoded, so that its sender
// gets a response. Clients put it first, after "jsonrpc" or "method", or last.
func guessID(data []byte) jsonrpc.ID {
	const id, simple = `"id"\s*:\s*(-?\d+|"[^"\\]*")`, `"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"`
	first := regexp.MustCompile(`^\s*\{\s*(?:` + simple + `\s*,\s*)*` + id + `\s*[,}]`)
	last := regexp.MustCompile(`[}"]\s*,\s*` + id + `(?:\s*,\s*` + simple + `)*\s*\}\s*$`)
	match := first.FindSubmatch(data[:min(len(data), sampleSize)])
	if match == nil {
		match = last.FindSubmatch(data[max(0, len(data)-sampleSize):])
	}
	if match == nil {
		return jsonrpc.ID{}
	}
	return parseID(match[1])
}

// encodeMessage is [jsonrpc.EncodeMessage], except that it neither parses nor copies a result, which the SDK has just encoded.
func encodeMessage(message jsonrpc.Message) (parts [][]byte, err error) {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse || response.Error != nil {
		encoded, err := jsonrpc.EncodeMessage(message)
		return [][]byte{encoded}, err
	}
	id, err := json.Marshal(response.ID.Raw())
	return [][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte("}")}, err
}

// encodeRefusal returns the error response to a message that was not accepted.
// MCP allows no null ID, so an unknown one is omitted.
func encodeRefusal(data []byte, cause error) []byte {
	refusal := &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("%.300s", cause)}
	if errors.Is(cause, errNotJSON) {
		refusal.Code = jsonrpc.CodeParseError
	}
	response := &jsonrpc.Response{Error: refusal}
	if !errors.Is(cause, errIDInUse) {
		response.ID = guessID(data)
	}
	encoded, _ := jsonrpc.EncodeMessage(response) // strings and numbers always encode
	return encoded
}

func newOversizeError(limit int) error {
	return fmt.Errorf("the request exceeds the limit of %d bytes (--max-request); send less at a time", limit)
}
