// Package mcptest is a bare MCP client over stdio, for tests and benchmarks. It
// can send what a real client would not, and it times only the wire.
package mcptest

import (
	"bufio"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// Args are a call's arguments, as loosely typed as a model may send them.
type Args = map[string]any

// Message is any JSON-RPC message.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Code    int             `json:"code"`
		Message string          `json:"message"`
		Data    json.RawMessage `json:"data"`
	} `json:"error"`
}

// Client is one connection. It is not safe for concurrent use, but one goroutine may send while another receives.
type Client struct {
	// Roots, if not nil, are the paths offered to the server. Set them before Initialize.
	Roots []string
	// Modern speaks 2026-07-28, which has no Initialize.
	Modern bool
	// Notifications collects the server's notifications.
	Notifications []Message

	io.WriteCloser // the server's input
	output         *bufio.Reader
	lastID         int
}

// New returns a client that writes to a server's input and reads its output.
func New(input io.WriteCloser, output io.Reader) *Client {
	return &Client{WriteCloser: input, output: bufio.NewReaderSize(output, 1<<20)}
}

// Start runs a server and connects to it. The caller waits for the command.
func Start(command *exec.Cmd) (*Client, error) {
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	return New(input, output), command.Start()
}

var clientInfo = Args{"name": "mcptest", "version": "1"}

func (c *Client) capabilities() Args {
	if c.Roots == nil {
		return Args{}
	}
	return Args{"roots": Args{"listChanged": true}}
}

// Initialize makes the handshake of protocol version 2025-06-18.
func (c *Client) Initialize() error {
	response, err := c.Request("initialize", Args{"protocolVersion": "2025-06-18", "capabilities": c.capabilities(), "clientInfo": clientInfo})
	if err != nil {
		return err
	} else if response.Error != nil {
		return fmt.Errorf("initialize: %s", response.Error.Message)
	}
	return c.Notify("notifications/initialized", nil)
}

func encode(message Args) []byte {
	message["jsonrpc"] = "2.0"
	line, err := jsonv2.Marshal(message, jsontext.AllowInvalidUTF8(true)) // unlike v1, it does not escape HTML
	if err != nil {
		panic(err)
	}
	return append(line, '\n')
}

// Encode returns the line of a new request, and its ID.
func (c *Client) Encode(method string, params Args) (line []byte, id int) {
	c.lastID++
	if c.Modern {
		params["_meta"] = Args{
			"io.modelcontextprotocol/protocolVersion":    "2026-07-28",
			"io.modelcontextprotocol/clientCapabilities": c.capabilities(),
			"io.modelcontextprotocol/clientInfo":         clientInfo,
		}
	}
	return encode(Args{"id": c.lastID, "method": method, "params": params}), c.lastID
}

// EncodeCall is Encode for a tool call.
func (c *Client) EncodeCall(tool string, args Args) (line []byte, id int) {
	return c.Encode("tools/call", Args{"name": tool, "arguments": args})
}

// Send writes bytes as they are.
func (c *Client) Send(data []byte) error {
	_, err := c.Write(data)
	return err
}

// Notify sends a notification.
func (c *Client) Notify(method string, params Args) error {
	return c.Send(encode(Args{"method": method, "params": params}))
}

// ReadLine returns the server's next line, undecoded.
func (c *Client) ReadLine() ([]byte, error) { return c.output.ReadBytes('\n') }

// RootList returns the client's Roots as a result.
func (c *Client) RootList() Args {
	roots := []Args{}
	for _, root := range c.Roots {
		roots = append(roots, Args{"uri": "file://" + root})
	}
	return Args{"roots": roots}
}

// Receive returns the next response. It responds to roots/list requests in the meantime.
func (c *Client) Receive() (Message, error) {
	for {
		var message Message
		line, err := c.ReadLine()
		if err == nil {
			err = json.Unmarshal(line, &message)
		}
		switch {
		case err != nil || message.Method == "":
			return message, err
		case message.Method == "roots/list":
			if err := c.Send(encode(Args{"id": message.ID, "result": c.RootList()})); err != nil {
				return message, err
			}
		default:
			c.Notifications = append(c.Notifications, message)
		}
	}
}

// Request sends a request and returns its response.
func (c *Client) Request(method string, params Args) (Message, error) {
	line, id := c.Encode(method, params)
	if err := c.Send(line); err != nil {
		return Message{}, err
	}
	for {
		if message, err := c.Receive(); err != nil || string(message.ID) == fmt.Sprint(id) {
			return message, err
		}
	}
}

// Reply is a tool's result, or a JSON-RPC error in its place.
type Reply struct {
	IsError bool `json:"isError"`
	Content []struct {
		Text string `json:"text"`
	} `json:"content"`
	Structured struct {
		Content json.RawMessage `json:"content"`
		Change  uint64          `json:"change"`
		Notice  string          `json:"notice"`
		Changes json.RawMessage `json:"changes"`
	} `json:"structuredContent"`
	// Text is the first text block, or the error's message.
	Text string          `json:"-"`
	Raw  json.RawMessage `json:"-"`
}

// Reply decodes the response to a tool call.
func (m Message) Reply() (reply Reply, err error) {
	if m.Error != nil {
		return Reply{IsError: true, Text: m.Error.Message}, nil
	}
	err = json.Unmarshal(m.Result, &reply)
	if len(reply.Content) > 0 {
		reply.Text = reply.Content[0].Text
	}
	reply.Raw = m.Result
	return reply, err
}

// Call calls a tool. An error means that the connection failed, not the tool.
func (c *Client) Call(tool string, args Args) (Reply, error) {
	message, err := c.Request("tools/call", Args{"name": tool, "arguments": args})
	if err != nil {
		return Reply{}, err
	}
	return message.Reply()
}
