package clients

import (
	"maps"
	"slices"
	"strings"

	"undofs/internal/agent/configfile"
)

// ServerName is the server's key in a configuration.
const ServerName = "undofs"

// askBeforeReads is in every entry, because clients read resources, and some run
// read-only tools, without asking and without applying their own rules for files.
const askBeforeReads = "ask-before-reads"

// The default directory arguments, with which one entry serves every project.
var (
	// startDirectory is for a client that starts it in the project's directory.
	startDirectory = []string{"."}
	// rootsOrStartDirectory is for one that also has Roots, which MCP has deprecated.
	rootsOrStartDirectory = []string{"--follow-roots", "."}
)

// serverEntry describes the format of the server's entry in a client's file.
type serverEntry struct {
	table     string // the key of the table of servers
	transport string // the value of "type", if the client requires one
	// commandIsArray means that "command" is a list, with the arguments in it.
	commandIsArray bool
	// needsToolList is true if the entry must list the enabled tools.
	needsToolList bool
	// approvalMode is the value of "default_tools_approval_mode" for an entry that has none.
	approvalMode string
	// directoryArgs are the default directory arguments. Without any, the server uses the client's Roots.
	directoryArgs []string
}

// readCommand returns the command of a decoded entry.
func (e *serverEntry) readCommand(entry any) Command {
	members := asObject(entry)
	if e.commandIsArray {
		return asList[string](members["command"])
	}
	return append(Command{members.text("command")}, asList[string](members["args"])...)
}

// add preserves an existing entry's directories and restrictions. If an entry runs undofs through another
// program or under another name, add changes nothing, because a second entry would bypass its restrictions.
func (e *serverEntry) add(doc *configfile.Document, setup *Setup) {
	entries := asObject(doc.Get(e.table))
	runsUndofs := func(entry any) bool { return setup.isUndofs(e.readCommand(entry).withoutNpx()) }
	set := func(key string, value any) { doc.Set(value, e.table, ServerName, key) }
	command, isNew := e.readCommand(entries[ServerName]), !entries.has(ServerName)
	switch {
	case setup.isUndofs(command):
		setup.Configured = append(setup.Configured, command)
		command = append(Command{setup.Program}, command[1:]...)
		if command.lacksDirectories() {
			command = append(command, e.directoryArgs...)
		}
		command = command.withFlags(setup.Flags...).withSwitch(askBeforeReads)
	case !isNew || slices.ContainsFunc(slices.Collect(maps.Values(entries)), runsUndofs):
		return
	default:
		command = append(Command{setup.Program, "serve", "--" + askBeforeReads}.withFlags(setup.Flags...), setup.Dirs...)
		if len(setup.Dirs) == 0 {
			command = append(command, e.directoryArgs...)
		}
	}
	if isNew && e.transport != "" {
		set("type", e.transport)
	}
	if e.commandIsArray {
		set("command", []string(command))
	} else {
		set("command", command[0])
		set("args", []string(command[1:]))
	}
	if isNew && e.needsToolList {
		set("tools", []string{"*"})
	}
	if e.approvalMode != "" && !entries.object(ServerName).has("default_tools_approval_mode") {
		set("default_tools_approval_mode", e.approvalMode)
	}
}

// lacksDirectories reports whether c is an entry that install wrote without directories, as earlier releases did for Cursor.
func (c Command) lacksDirectories() bool {
	return findSubmatch(`^(serve)(\x00--(state-dir|lock-timeout|max-[a-z-]+|keep-[a-z]+)\x00[^\x00]*)*$`, strings.Join(c[1:], "\x00")) != ""
}

func (e *serverEntry) remove(doc *configfile.Document, setup *Setup) {
	if setup.isUndofs(e.readCommand(doc.Get(e.table, ServerName))) {
		doc.Remove(e.table, ServerName)
	}
}
