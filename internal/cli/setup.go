package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/agent/clients"
)

func newSetupCommand(e *env) *cobra.Command {
	var serverOnly bool
	command := e.newCommand(&cobra.Command{
		Use: "setup CLIENT [DIR...]", Short: "Print what install adds to a client, to merge by hand",
		Long: "Print the configuration that `undofs install` adds to a client, and say where it\n" +
			"goes. No file is edited. Without DIR the server follows the client's project.\n\n" + formatClientList(),
		ValidArgsFunction: cobra.FixedCompletions(clients.Names(), cobra.ShellCompDirectiveDefault),
	}, func(_ context.Context, args []string) error { return e.runSetup(args, serverOnly) }, "no-prompts")
	command.Flags().BoolVar(&serverOnly, "server-only", false, "print only the file that has the server's entry")
	return command
}

func (e *env) runSetup(args []string, serverOnly bool) error {
	if len(args) == 0 {
		return newUsageError("name a client: %s", strings.Join(clients.Names(), ", "))
	}
	selected, nameErr := selectClients(args[:1])
	installer, err := e.newInstaller()
	if err = cmp.Or(nameErr, err); err != nil {
		return err
	}
	client, dirs := selected[0], args[1:]
	if installer.Program.IsTransient() {
		e.Warn("npm, npx or `go run` may remove this binary; `undofs install` configures a permanent copy")
	}
	if len(dirs) == 0 && client.NeedsDirectory {
		dirs = []string{"."}
		e.Warn(client.Name + " does not tell a server its directories, so this serves the current directory; name others after the client")
	}
	setup := installer.Setup
	setup.Program = installer.Program.Path
	for _, dir := range dirs {
		found, _ := fsops.ResolveDirectories([]string{dir})
		if len(found) == 0 {
			return fmt.Errorf("%q is not a directory", dir)
		}
		setup.Dirs = append(setup.Dirs, found[0])
	}
	if err := e.checkSetupPaths(setup); err != nil {
		return err
	}
	return e.printSetup(client, setup, serverOnly)
}

// printSetup writes one file to standard output, so that a program can parse it, and the other files to standard error.
func (e *env) printSetup(client *clients.Client, setup clients.Setup, serverOnly bool) error {
	files, inProject := client.Files(""), client.Files(".")
	printed := client.PrintedFileIndex
	if serverOnly {
		files = files[:1]
		printed = 0
	}
	for i, file := range files {
		content, err := file.Add(nil, &setup)
		if err != nil {
			return err
		}
		if content == nil {
			continue
		}
		location := file.Path
		if i < len(inProject) {
			location += ", or into " + inProject[i].Path + " for one project"
		}
		e.Inform("Merge this into " + location + ":\n")
		if i == printed {
			e.Out.Println(e.Out.Escape(strings.TrimSuffix(string(content), "\n")))
			e.Inform("")
		} else {
			e.Inform(string(content))
		}
	}
	e.Inform(client.NextStep)
	return nil
}
