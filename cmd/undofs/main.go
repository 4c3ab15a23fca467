// Command undofs is a filesystem MCP server whose changes are journaled and can
// be undone, and the command line that audits and undoes them.
package main

import (
	"os"

	"undofs/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:])) }
