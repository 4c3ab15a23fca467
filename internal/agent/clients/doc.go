// Package clients has the adapters for the programs that run agents.
//
// Each client has one file, with its events, tools, response format and configuration files. The other files are client-independent.
//
//   - [Read] parses any client's hook input into an [Event], and ignores unknown events, tools and members.
//   - [Event.EncodeResponse] encodes a [Response] in the sender's format.
//   - [Identify] returns the client and session of an MCP call.
//   - A [File] adds undofs to the content of a configuration file, or removes it. Adding is idempotent.
//
// The package writes no file and does not open the journal.
package clients
