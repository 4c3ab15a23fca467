package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"undofs/internal/agent/clients"
	"undofs/internal/agent/install"
)

func newInstallCommand(e *env) *cobra.Command {
	var inProject bool
	command := e.newCommand(&cobra.Command{
		Use: "install [CLIENT...]", Short: "Add the server and the hooks to your agents' clients",
		Long: "Add undofs's server and hooks to the named clients, or to all that it finds.\n" +
			"It shows the diff and asks. The rest of each file is preserved.\n\n" + formatClientList(),
		ValidArgsFunction: completeClients,
	}, func(ctx context.Context, names []string) error { return e.runInstall(ctx, names, inProject) }, "dry-run", "yes", "no-prompts")
	command.Flags().BoolVar(&inProject, "project", false, "only for the project in the current directory")
	return command
}

// runInstall sets up the named clients or, if names is empty, the installed ones that can be configured.
func (e *env) runInstall(ctx context.Context, names []string, inProject bool) error {
	if !inProject {
		setPrivateUmask() // clients later store API keys in these files
	}
	selected, namesErr := selectClients(names)
	installer, err := e.newInstaller()
	if err = cmp.Or(namesErr, err, e.checkSetupPaths(installer.Setup)); err != nil {
		return err
	}
	for _, client := range selected {
		if len(names) == 0 && !client.IsInstalled() {
			continue
		}
		if err := installer.PlanInstall(ctx, client, inProject); err != nil && len(names) > 0 {
			return err
		} else if err != nil {
			e.Warn(err.Error())
		}
	}
	if len(installer.Edits) == 0 {
		return errors.New("found no client to set up; name one of " + strings.Join(clients.Names(), ", "))
	}
	return e.applyInstall(ctx, installer, inProject)
}

func (e *env) applyInstall(ctx context.Context, installer *install.Installer, inProject bool) error {
	isConfirmed, err := e.confirmChange(ctx, installer)
	if err != nil {
		return err
	}
	if program := installer.Program; !e.dryRun && program.NeedsCopy() {
		if err := program.Copy(); err != nil {
			return fmt.Errorf("nothing was changed: copy this binary to %s: %w", program.StablePath, err)
		}
		e.Out.Printlnf("Copied undofs to %s, which clients run. Run install again after an upgrade.", program.StablePath)
	}
	if isConfirmed {
		if err := e.commitChange(ctx, installer); err != nil {
			return err
		}
		defer e.Hint("`undofs doctor` checks the set-up, and `undofs uninstall` removes it.")
	}
	for _, edit := range installer.Edits {
		if edit.Err == nil && !edit.Changed {
			e.Out.Printlnf("%s is set up already.", edit.Client.Name)
		} else if edit.Err == nil && isConfirmed {
			e.Out.Printlnf("%s is set up. %s", edit.Client.Name, edit.Client.NextStep)
		}
	}
	if isConfirmed && inProject {
		e.Out.Println("Clients read a project's files once you trust its directory. These name paths on this machine, so keep them out of git.")
	}
	return installer.JoinErrors()
}
