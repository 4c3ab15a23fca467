package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// FuzzFraming sends anything, then a good request. That request must arrive, and each line written must be JSON.
func FuzzFraming(f *testing.F) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"a":"\u00e9\n","b":[1,{}]}}}`
	for _, seed := range []string{call, call[:60], call + call, "\x00\xff", strings.Repeat(" ", 600) + call, `{"id":"\u0000"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, junk string) {
		var output bytes.Buffer
		input := strings.NewReader(junk + "\n" + `{"jsonrpc":"2.0","id":"last","method":"ping"}`)
		conn := NewStdio(input, &output, 512, admitAll)
		_ = conn.Close() // so that the end of input waits for no response
		var last *jsonrpc.Request
		for {
			message, err := conn.Read(context.Background())
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			last, _ = message.(*jsonrpc.Request)
			if last != nil && last.IsCall() {
				_ = conn.Write(context.Background(), &jsonrpc.Response{ID: last.ID, Result: []byte("{}")})
			}
		}
		if last == nil || last.ID.Raw() != "last" {
			t.Fatalf("the last message was %v", last)
		}
		for line := range bytes.Lines(output.Bytes()) {
			if !json.Valid(line) {
				t.Fatalf("wrote %q", line)
			}
		}
	})
}

// FuzzToMessage checks that toMessage returns the same request as the SDK's decoder.
func FuzzToMessage(f *testing.F) {
	for _, members := range []string{
		`"id":1,"params":{"name":"t","arguments":{"a":"\u00e9\n:"}}`,
		"\"params\" \t:\r { \"name\" : \"\xff\" } , \"id\" : \"a\"",
		`"id":9007199254740993,"params":null`, `"id":1.0`, `"id":null,"params":{}`, `"id":[],"params":{}`, `"params":{}`,
	} {
		f.Add(`{"jsonrpc":"2.0","method":"tools/call",` + members + `}`)
		f.Add(`{"jsonrpc":"1.0","method":"tools/call",` + members + `}`)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var e envelope
		if decodeJSON([]byte(line), &e) != nil {
			return
		}
		expected, expectedErr := jsonrpc.DecodeMessage([]byte(line))
		actual, err := e.toMessage([]byte(line))
		if (err == nil) != (expectedErr == nil) || !reflect.DeepEqual(actual, expected) {
			t.Errorf("toMessage(%q) = %+v, %v; expected %+v, %v", line, actual, err, expected, expectedErr)
		}
	})
}

func admitAll(Call) func() { return func() {} }

func TestBatchResponseOmitsCancelledCalls(t *testing.T) {
	const input = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}
[{"jsonrpc":"2.0","id":1,"method":"ping"}, 7, {"jsonrpc":"2.0","id":2,"method":"ping"}, {"jsonrpc":"2.0","id":3,"method":"ping"}]
[{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}]
`
	var output bytes.Buffer
	conn := NewStdio(strings.NewReader(input), &output, 512, admitAll)
	var ids []jsonrpc.ID
	for range 5 {
		message, err := conn.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, message.(*jsonrpc.Request).ID)
	}
	for _, id := range ids[:4] {
		if err := conn.Write(t.Context(), &jsonrpc.Response{ID: id, Result: []byte("{}")}); err != nil {
			t.Fatal(err)
		}
	}
	expected := regexp.MustCompile(`^{"jsonrpc":"2.0","id":0,"result":{}}\n` +
		`\[{"jsonrpc":"2.0","error":{"code":-32600,.*},{"jsonrpc":"2.0","id":1,"result":{}},{"jsonrpc":"2.0","id":3,"result":{}}\]\n$`)
	if !expected.Match(output.Bytes()) {
		t.Errorf("got %s", &output)
	}
}
