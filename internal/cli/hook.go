package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"undofs/internal/agent/clients"
	"undofs/internal/agent/hook"
	"undofs/internal/agent/worker"
	"undofs/journal"
)

// newHookCommand runs in both of a hook's processes: the supervisor and the worker.
func newHookCommand(e *env) *cobra.Command {
	options := hook.Options{
		OpenJournal: func() (*journal.Journal, error) {
			tuneGCForScan()
			err := e.openJournal()
			return e.journal, err
		},
		IsGuardEnabled: func() bool { return !e.config.GuardDisabled },
		RunRetention:   e.runRetention,
		NewCommand:     e.newChildProcess,
	}
	run := func(command *cobra.Command, usageError error) error {
		if worker.ParentPID == "" {
			return exitStatus(hook.Supervise(options.Client))
		}
		options.UsageError = usageError
		return hook.RunWorker(command.Context(), options)
	}
	command := &cobra.Command{
		Use: "hook [--client NAME]", Short: "Journal an agent's prompts and tools, from its client's events",
		Long: "Read one event of a client's hooks from standard input, and journal the agent's\n" +
			"prompt, or what its tool changes. `undofs install` makes clients run this.\n" +
			"Once it has read an event it exits with 0, and warns through the client.",
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) > 0:
				return run(command, fmt.Errorf("unexpected argument %q", args[0]))
			case options.Client != "" && clients.Find(options.Client) == nil:
				return run(command, newUnknownClientError(options.Client))
			}
			return run(command, nil)
		},
	}
	command.SetFlagErrorFunc(run)
	flags := command.Flags()
	flags.StringVar(&options.Client, "client", "", "the `NAME` of the client whose configuration has this hook")
	flags.BoolVar(&options.NoPrompts, "no-prompts", false, "keep turns apart, but not their prompts")
	return command
}
