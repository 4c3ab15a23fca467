// Package install adds undofs to the configuration files of agent clients, removes it, and diagnoses the result.
//
// Package clients knows the content of each file. This package chooses the files, and edits them as one change in the journal:
// [Installer.PlanInstall] and [Installer.PlanUninstall] add edits, which [Installer.Apply] previews or commits.
package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/journal"
)

// The tool names of the changes in the journal.
const (
	installTool   = "install"
	uninstallTool = "uninstall"
)

// Installer configures clients to run Program with Journal.
type Installer struct {
	Journal *journal.Journal
	// Boundary allows every path.
	Boundary *fsops.Boundary
	Origin   journal.Origin
	Program  Program
	// Setup holds the options for clients. Its Program is Program.StablePath.
	Setup clients.Setup
	// Dir is the current directory.
	Dir string

	// Edits are the planned edits.
	Edits []*Edit
	// createdDirectories are removed if the edits leave them empty.
	createdDirectories []string
}

// PlanInstall plans the edit that adds undofs to the user's files of client or, if inProject, to those in Dir.
func (i *Installer) PlanInstall(ctx context.Context, client *clients.Client, inProject bool) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	setup, files := i.Setup, client.Files("")
	if inProject {
		files = client.Files(i.Dir)
	}
	if len(files) == 0 {
		return fmt.Errorf("skipped %s: it has no per-project configuration", client.Name)
	}
	if client.NeedsDirectory {
		setup.Dirs = []string{i.Dir}
		if fsops.Within(fsops.Canonical(home), i.Dir) && !i.isConfigured(client, "") {
			return fmt.Errorf("skipped %s: it would get your whole home directory; "+
				"run `undofs install %[1]s` in the directory that it should serve", client.Name)
		}
	}
	edit := &Edit{Client: client, rewrite: func(file trackedFile, data []byte) ([]byte, error) { return file.Add(data, &setup) }}
	for _, file := range files {
		edit.files = append(edit.files, i.findOriginal(ctx, file))
	}
	i.Origin.Tool, i.Edits = installTool, append(i.Edits, edit)
	return nil
}

// PlanUninstall plans the edit that removes undofs from the files of client in Dir and, unless onlyProject, from the user's.
// A file that only install has changed gets its original bytes back. selected lists all the clients that are being uninstalled.
func (i *Installer) PlanUninstall(ctx context.Context, client *clients.Client, selected []*clients.Client, onlyProject bool) {
	edit := &Edit{Client: client, rewrite: i.removeFrom}
	projects := []string{"", i.Dir}
	if onlyProject {
		projects = projects[1:]
	}
	for _, project := range projects {
		for _, file := range client.Files(project) {
			if other := clients.Find(file.SharedWith); other != nil && !slices.Contains(selected, other) && i.isConfigured(other, project) {
				continue
			}
			tracked := i.findOriginal(ctx, file)
			i.createdDirectories = append(i.createdDirectories, tracked.createdDirectories...)
			// A file that does not mention undofs is skipped, even if it does not parse.
			if data, _ := os.ReadFile(file.Path); bytes.Contains(data, []byte(clients.ServerName)) || i.containsUndofs(file, data) {
				edit.files = append(edit.files, tracked)
			}
		}
	}
	i.Origin.Tool, i.Edits = uninstallTool, append(i.Edits, edit)
}

// removeFrom returns data, the content of file, without undofs.
func (i *Installer) removeFrom(file trackedFile, data []byte) ([]byte, error) {
	removed, err := file.Remove(data, &i.Setup)
	if err != nil || bytes.Equal(removed, data) {
		return data, err
	}
	if expected, err := file.Remove(file.installed, &i.Setup); err == nil && file.installed != nil && bytes.Equal(removed, expected) {
		return file.Original, nil
	}
	if _, err := os.Readlink(file.Path); err != nil || removed != nil {
		return removed, nil
	}
	// Deleting the target would leave a dangling symlink.
	if strings.HasPrefix(filepath.Ext(file.Path), ".json") {
		return []byte("{}\n"), nil
	}
	return []byte{}, nil
}

func (i *Installer) containsUndofs(file clients.File, data []byte) bool {
	removed, err := file.Remove(data, &i.Setup)
	return err == nil && !bytes.Equal(removed, data)
}

// isConfigured reports whether a file of client in project, other than one that it shares, contains undofs.
func (i *Installer) isConfigured(client *clients.Client, project string) bool {
	return slices.ContainsFunc(client.Files(project), func(file clients.File) bool {
		data, _ := os.ReadFile(file.Path)
		return file.SharedWith == "" && i.containsUndofs(file, data)
	})
}
