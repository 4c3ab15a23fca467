package tools

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/tools/internal/transport"
)

// CallInfo is what a client has sent with a call, for [Config.Identify].
type CallInfo struct {
	Client    string // the name in its clientInfo
	ProcessID int    // the client's, or 0 if unknown
	Tool      string
	Meta      map[string]any
	Arguments []byte // in JSON
	ReadOnly  bool
}

// needsCaller reports whether t records the caller's session, or can select it as "current".
func (t *tool) needsCaller() bool { return !t.readOnly || t.name == "history" }

// ListAttributedTools returns the names of the tools for which the server calls [Config.Identify].
func ListAttributedTools() []string { return listToolNames((*tool).needsCaller) }

// deriveSession returns the default session of a client: Config.Session over stdio, and one for each client over HTTP.
func (s *server) deriveSession(sender transport.Sender) string {
	if sender.Key == "" {
		return s.Session
	}
	hash := sha256.Sum256([]byte(s.Session + "\x00" + sender.Key))
	return fmt.Sprintf("h%x", hash[:5]) // the letter distinguishes it from a change's id
}

// identifyCaller sets the call's origin to the session and turn of the calling agent, if those
// are known. One server can outlive many sessions, so the default session is only a fallback.
func (c *call) identifyCaller(request *mcp.CallToolRequest) error {
	if !c.tool.needsCaller() {
		return nil
	}
	if client := request.ClientInfo(); client != nil {
		c.origin.Client = client.Name
	}
	if c.Identify == nil {
		return nil
	}
	caller, err := c.Identify(c.ctx, CallInfo{
		Client: c.origin.Client, ProcessID: c.sender.ProcessID, Tool: c.tool.name,
		Meta: request.Params.Meta, Arguments: request.Params.Arguments, ReadOnly: c.tool.readOnly,
	})
	c.origin.Session = cmp.Or(caller.Session, c.origin.Session)
	c.origin.Client = cmp.Or(caller.Client, c.origin.Client)
	c.origin.Turn = caller.Turn
	return err
}
