package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/agent/hook"
	"undofs/internal/message"
	"undofs/internal/spool"
)

// Diagnosis is the status of one client's configuration.
type Diagnosis struct {
	Client       string    `json:"client"`
	State        State     `json:"state"`
	LastActivity time.Time `json:"lastHeard,omitzero"`
	Hint         string    `json:"advice,omitempty"`
}

// State summarizes a [Diagnosis].
type State string

// The states.
const (
	NotFound  State = "not found"
	NotSetUp  State = "not set up"
	Unhealthy State = "needs attention"
	Healthy   State = "set up"
)

// Diagnose examines the user's files of client or, if only those contain undofs, the files in Dir.
func (i *Installer) Diagnose(ctx context.Context, client *clients.Client) Diagnosis {
	channel := spool.Server
	if client.HasHooks() { // activity of the server does not show that the hooks run
		channel = spool.Hooks
	}
	activity := spool.New(i.Journal.Dir())
	diagnosis := Diagnosis{Client: client.Name, State: Unhealthy, LastActivity: activity.GetLastActivity(client.Name, channel)}
	if client.Harness != nil && activity.GetLastActivity(client.Harness.Name, channel).After(diagnosis.LastActivity) {
		diagnosis.LastActivity = activity.GetLastActivity(client.Harness.Name, channel)
	}
	project, repair := "", "`undofs install "+client.Name+"`"
	if !i.isConfigured(client, "") && i.isConfigured(client, i.Dir) {
		project, repair = i.Dir, "`undofs install "+client.Name+" --project`"
	}
	setup := clients.Setup{Program: i.Setup.Program}
	outdated, modified, err := findOutdatedFile(client.Files(project), &setup)
	commandErr := i.checkCommands(setup.Configured)
	switch configured := i.isConfigured(client, project); {
	case err != nil:
		diagnosis.Hint = fmt.Sprintf("%v. Correct that, and run %s.", err, repair)
	case !configured && !client.IsInstalled():
		diagnosis.State = NotFound
	case !configured:
		diagnosis.State, diagnosis.Hint = NotSetUp, "Run "+repair+"."
	case commandErr != nil:
		diagnosis.Hint = fmt.Sprintf("%v. Run %s.", commandErr, repair)
	case outdated != "":
		diagnosis.Hint = message.QuoteName(outdated) + " is out of date, or names another undofs binary. Run " + repair + "."
	case i.Program.NeedsCopy():
		diagnosis.Hint = "It runs a copy of another version of undofs. Run " + repair + "."
	default:
		if err := i.probeHook(ctx, client, setup.Hook); err != nil {
			diagnosis.Hint = "Its hook fails: " + err.Error()
			break
		}
		diagnosis.State = Healthy
		if diagnosis.LastActivity.Before(modified) {
			diagnosis.Hint = client.InactiveHint
		}
	}
	return diagnosis
}

// findOutdatedFile returns the first of files that install would change, and the modification time of the last one.
func findOutdatedFile(files []clients.File, setup *clients.Setup) (outdated string, modified time.Time, err error) {
	for _, file := range files {
		data, err := os.ReadFile(file.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", modified, err
		}
		expected, err := file.Add(data, setup)
		if err != nil {
			return "", modified, fmt.Errorf("%s: %w", message.QuoteName(file.Path), err)
		}
		if outdated == "" && !bytes.Equal(expected, data) {
			outdated = file.Path
		}
		if info, err := os.Stat(file.Path); err == nil {
			modified = info.ModTime()
		}
	}
	return outdated, modified, nil
}

// checkCommands returns the reason why one of commands cannot record in Journal, or nil.
func (i *Installer) checkCommands(commands []clients.Command) error {
	for _, command := range commands {
		if _, err := exec.LookPath(command[0]); err != nil {
			return fmt.Errorf("It runs %s, which is missing or not executable", message.QuoteName(command[0]))
		}
		_, _, stateDir := command.FindFlag("state-dir")
		resolved, _ := filepath.Abs(fsops.ExpandHome(stateDir))
		switch {
		case stateDir == "" && slices.ContainsFunc(i.Setup.Flags, func(flag clients.Flag) bool { return flag.Name == "state-dir" }):
			return fmt.Errorf("It records in the default journal, not in %s", message.QuoteName(i.Journal.Dir()))
		case stateDir != "" && fsops.Canonical(resolved) != i.Journal.Dir():
			return fmt.Errorf("It records in another journal, %s, which this shell uses only if UNDOFS_STATE_DIR names it",
				message.QuoteName(stateDir))
		}
	}
	return nil
}

// probeHook runs command, if any, through the shell as client does, on a prompt that the hook handles without recording it.
// It must be the command that install writes, because a project's files can name any program.
func (i *Installer) probeHook(ctx context.Context, client *clients.Client, command clients.Command) error {
	if command == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	process := command.NewShellProcess(ctx)
	process.Stdin = strings.NewReader(client.EncodePrompt(hook.ProbePrompt, i.Dir))
	output, err := process.CombinedOutput()
	if strings.Contains(string(output), hook.ProbeSuccess) {
		return nil
	}
	return fmt.Errorf("%w: %s", cmp.Or(err, errors.New("unexpected response")), message.Truncate(strings.TrimSpace(string(output)), 500))
}
