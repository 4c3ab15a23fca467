package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// newRootCommand is serve, with all the other commands beneath it.
func newRootCommand(e *env) *cobra.Command {
	root := newServeCommand(e)
	root.Use = "undofs [flags] [DIR...]"
	root.Short = "Undo for coding agents"
	root.Long = `Undo what a coding agent did to your files, one prompt at a time, and keep the rest.

  undofs install             set up your agents, once
  undofs turns               list the prompts that changed files here
  undofs undo --turn last    revert the last one
  undofs review              keep or undo its work hunk by hunk

Without a command, undofs is a filesystem MCP server for each DIR.`
	root.Version = getVersion()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetVersionTemplate("undofs {{.Version}}\n")
	e.defineFlags(root)
	cobra.EnableCommandSorting = false
	addGroup(root, "Get started:",
		newDemoCommand(e), newInstallCommand(e), newDoctorCommand(e), newUninstallCommand(e), newSetupCommand(e), newServeCommand(e))
	addGroup(root, "See what changed:",
		newLogCommand(e), newTurnsCommand(e), newSessionsCommand(e), newShowCommand(e), newDiffCommand(e),
		newCatCommand(e), newBlameCommand(e), newReviewCommand(e), newStageCommand(e), newReportCommand(e))
	addGroup(root, "Undo:", newUndoCommand(e), newRedoCommand(e), newRestoreCommand(e), newCheckpointCommand(e))
	addGroup(root, "Journal other programs:", newRunCommand(e), newWatchCommand(e), newHookCommand(e))
	addGroup(root, "Maintain the journal:", newStatusCommand(e), newVerifyCommand(e), newPruneCommand(e), newForgetCommand(e))
	configureHelp(e, root)
	rejectRepeatedFlags(root)
	return root
}

// addGroup adds commands under a title of the help. Their usage lines replace cobra's error for a wrong argument count.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		check := command.Args
		command.Args = func(command *cobra.Command, args []string) error {
			if check != nil && check(command, args) != nil {
				return newUsageError("wrong number of arguments; the usage is `undofs %s`", command.Use)
			}
			return nil
		}
		command.GroupID = title
		root.AddCommand(command)
	}
}

// configureHelp wraps flags to the terminal, and lists the journal's limits only where they are the subject.
func configureHelp(e *env, root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(command *cobra.Command) error {
		if command.HasParent() && !slices.Contains([]string{"serve", "run", "watch", "hook", "prune", "install", "setup"}, command.Name()) {
			root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "state-dir" })
		}
		root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", fmt.Sprint(".FlagUsagesWrapped ", e.Out.Width)))
		return usage(command)
	})
	// By default, cobra responds to an unknown shell with help text and exit code 0.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	}
}
