package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"undofs/internal/agent/clients"
	"undofs/internal/config"
	"undofs/journal"
	"undofs/journal/types"
)

// options has the values of the flags that several commands take.
type options struct {
	stateDir, configPath string
	limits               types.Limits

	all, includeCommands bool
	session, since       string
	turns                []string
	limit                uint

	asJSON, dryRun, yes, force, stat, includeIgnored, noPrompts bool
}

// defineFlags defines the flags of [options]: the global ones on root, and the others for [env.newCommand] to add by name.
func (e *env) defineFlags(root *cobra.Command) {
	e.globalFlags = root.PersistentFlags()
	e.globalFlags.StringVar(&e.stateDir, "state-dir", "", "keep the journal in `DIR` (or $UNDOFS_STATE_DIR)")
	e.globalFlags.StringVar(&e.configPath, "config", "", "read the configuration from `FILE` instead of undofs/config.toml")
	e.globalFlags.AddFlagSet(config.NewLimitFlags(&e.limits, journal.DefaultLimits))

	shared := e.shared.Flags()
	shared.BoolVar(&e.all, "all", false, "everywhere, not just the current directory and below")
	shared.StringVar(&e.session, "session", "", "select the session with this `ID` or ID prefix, or last")
	shared.StringArrayVar(&e.turns, "turn", nil, "select turn `N`, a range such as 3..5 or 3.., or last (repeatable)")
	shared.StringVar(&e.since, "since", "", "select the changes after `WHEN`: "+whenForms)
	shared.BoolVar(&e.asJSON, "json", false, "print JSON, one object a line")
	shared.BoolVarP(&e.dryRun, "dry-run", "n", false, "show what would happen, and change nothing")
	shared.BoolVarP(&e.yes, "yes", "y", false, "do not ask")
	shared.BoolVarP(&e.force, "force", "f", false, "discard later work that conflicts, after saving it")
	shared.BoolVar(&e.stat, "stat", false, "list the files with their line counts instead of the diff")
	shared.BoolVar(&e.includeIgnored, "include-ignored", false, "show the contents of files that git ignores, which may be secret")
	shared.BoolVar(&e.noPrompts, "no-prompts", false, "keep the text of prompts out of the journal")
	_ = e.shared.RegisterFlagCompletionFunc("session", e.completeSessions)
	_ = e.shared.RegisterFlagCompletionFunc("turn", e.completeTurns)
	_ = e.shared.RegisterFlagCompletionFunc("since", e.completeCheckpoints)
}

// listGlobalFlags returns the global flags that were given, for another process of this program.
func (e *env) listGlobalFlags() (flags []clients.Flag) {
	e.globalFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			flags = append(flags, clients.Flag{Name: flag.Name, Value: flag.Value.String()})
		}
	})
	return flags
}

// rejectEmptyArguments keeps an unset shell variable from widening a selection.
func rejectEmptyArguments(command *cobra.Command, args []string) (err error) {
	if slices.Contains(args, "") && command.Name() != "run" { // whose arguments are another program's
		return newUsageError("an argument is empty")
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		if flag.Changed && (flag.Value.String() == "" || isList && slices.Contains(list.GetSlice(), "")) {
			err = newUsageError("--%s is empty", flag.Name)
		}
	})
	return err
}

// rejectRepeatedFlags makes a second, different value a usage error for every flag of root and its subcommands,
// except the flags that accumulate their values. By default, pflag silently keeps only the last value.
func rejectRepeatedFlags(root *cobra.Command) {
	wrap := func(flag *pflag.Flag) {
		switch flag.Value.(type) {
		case pflag.SliceValue, *singleValue:
		default:
			flag.Value = &singleValue{Value: flag.Value}
		}
	}
	root.PersistentFlags().VisitAll(wrap)
	for _, command := range append(root.Commands(), root) {
		command.Flags().VisitAll(wrap)
	}
}

// singleValue is a flag's value that can be set again only with the same text.
type singleValue struct {
	pflag.Value
	text *string
}

func (v *singleValue) Set(text string) error {
	if v.text != nil && *v.text != text {
		return fmt.Errorf("the flag takes one value, and %q was already given", *v.text)
	}
	v.text = &text
	return v.Value.Set(text)
}
