package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/message"
)

func newUninstallCommand(e *env) *cobra.Command {
	var onlyProject bool
	command := e.newCommand(&cobra.Command{
		Use: "uninstall [CLIENT...]", Short: "Remove what install added",
		Long: "Remove undofs from the named clients, or from all, in your own configuration and in\n" +
			"that of the project here. It shows the diff and asks. The journal stays.\n\n" + formatClientList(),
		ValidArgsFunction: completeClients,
	}, func(ctx context.Context, names []string) error { return e.runUninstall(ctx, names, onlyProject) }, "dry-run", "yes")
	command.Flags().BoolVar(&onlyProject, "project", false, "only from the project in the current directory")
	return command
}

func (e *env) runUninstall(ctx context.Context, names []string, onlyProject bool) error {
	selected, namesErr := selectClients(names)
	installer, err := e.newInstaller()
	if err = cmp.Or(namesErr, err); err != nil {
		return err
	}
	for _, client := range selected {
		installer.PlanUninstall(ctx, client, selected, onlyProject)
	}
	isConfirmed, err := e.confirmChange(ctx, installer)
	if isConfirmed {
		err = e.commitChange(ctx, installer)
	}
	if err != nil {
		return err
	}
	isFound := false
	for _, edit := range installer.Edits {
		isFound = isFound || edit.Changed || edit.Err != nil
		if edit.Changed && isConfirmed {
			e.Out.Printlnf("Removed undofs from %s.", edit.Client.Name)
		}
	}
	if !isFound {
		e.Out.Println("There is nothing to remove.")
	}
	if dir := e.journal.Dir(); (isConfirmed || !isFound) && fsops.Exists(dir) {
		e.Out.Printlnf("The journal, with saved files and prompts, remains in %s. To erase it, quit your clients and delete that directory.",
			message.QuoteName(dir))
	}
	return installer.JoinErrors()
}
