package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/agent/install"
	"undofs/journal"
)

// This file has what install, uninstall, doctor and setup share.

var completeClients = cobra.FixedCompletions(clients.Names(), cobra.ShellCompDirectiveNoFileComp)

// formatClientList returns the last paragraph of the help of a command that takes a CLIENT.
func formatClientList() string {
	names := clients.Names()
	half := len(names) / 2
	return "CLIENT: " + strings.Join(names[:half], ", ") + ",\n" + strings.Join(names[half:], ", ") + "."
}

// selectClients returns the clients with these names, or all clients if names is empty.
func selectClients(names []string) (selected []*clients.Client, _ error) {
	if len(names) == 0 {
		return clients.All, nil
	}
	for _, name := range names {
		if client := clients.Find(name); client == nil {
			return nil, newUnknownClientError(name)
		} else if !slices.Contains(selected, client) {
			selected = append(selected, client)
		}
	}
	return selected, nil
}

func newUnknownClientError(name string) error {
	return newUsageError("unknown client %q: expected one of %s", name, strings.Join(clients.Names(), ", "))
}

// newInstaller returns an installer that passes this command's journal, configuration file and limits on to clients.
func (e *env) newInstaller() (*install.Installer, error) {
	// A client may not pass on the environment of the user's shell.
	for name, value := range map[string]string{
		"state-dir": os.Getenv("UNDOFS_STATE_DIR") + os.Getenv("XDG_STATE_HOME"),
		"config":    os.Getenv("XDG_CONFIG_HOME"),
	} {
		flag := e.globalFlags.Lookup(name)
		flag.Changed = flag.Changed || value != ""
	}
	program, err := install.FindProgram(getDataDir())
	setup := clients.Setup{Program: program.StablePath, Flags: e.listGlobalFlags()}
	if e.shared.Flags().Changed("no-prompts") {
		setup.NoPrompts = &e.noPrompts
	}
	boundary, boundaryErr := e.journal.Boundary(fsops.Rules{Everywhere: true})
	installer := &install.Installer{Journal: e.journal, Boundary: boundary, Origin: newOrigin(), Program: program, Setup: setup, Dir: e.cwd}
	return installer, cmp.Or(err, boundaryErr)
}

// checkSetupPaths rejects the paths in setup that a configuration file cannot hold, and warns of those that a client may expand.
func (e *env) checkSetupPaths(setup clients.Setup) error {
	paths := append([]string{setup.Program}, setup.Dirs...)
	for _, flag := range setup.Flags {
		paths = append(paths, flag.Value)
	}
	for _, path := range paths {
		if !utf8.ValidString(path) {
			return fmt.Errorf("%q is not valid UTF-8, which a configuration file requires; give a symlink to it instead", path)
		}
		if strings.Contains(path, "$") {
			e.Warn(fmt.Sprintf("some clients expand the $ in %q as a variable; a symlink with a plain name avoids that", path))
		}
	}
	return nil
}

// confirmChange prints the diff of the planned edits, and reports whether to commit it. A refusal is an error.
func (e *env) confirmChange(ctx context.Context, installer *install.Installer) (bool, error) {
	preview, err := installer.Apply(ctx, true)
	if err == nil {
		err = e.writePatch(ctx, preview.Diff(), journal.PatchStyle{Dir: e.cwd})
	}
	switch {
	case errors.Is(err, install.ErrUnchanged):
		return false, nil
	case err != nil:
		return false, err
	case e.dryRun:
		e.Inform("This was a dry run. Nothing was changed.")
		return false, nil
	case !e.yes && !e.Confirm("Make these changes?"):
		return false, errors.New("nothing was changed; --yes skips the confirmation")
	}
	return true, nil
}

func (e *env) commitChange(ctx context.Context, installer *install.Installer) error {
	result, err := installer.Apply(ctx, false)
	if err == nil {
		e.Out.Printlnf("Recorded as change %d.", result.ID)
	}
	return err
}
