package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"undofs/internal/agent/install"
	"undofs/internal/cli/terminal"
)

func newDoctorCommand(e *env) *cobra.Command {
	var check bool
	command := e.newCommand(&cobra.Command{
		Use: "doctor [CLIENT...]", Short: "Test each client's configuration and hooks, and show its last activity",
		ValidArgsFunction: completeClients,
	}, func(ctx context.Context, names []string) error { return e.runDoctor(ctx, names, check) }, "json")
	command.Flags().BoolVar(&check, "check", false, "exit with 1 if a client needs attention, a named one is not set up, or none is")
	return command
}

func (e *env) runDoctor(ctx context.Context, names []string, check bool) error {
	selected, namesErr := selectClients(names)
	installer, err := e.newInstaller()
	if err = cmp.Or(namesErr, err); err != nil {
		return err
	}
	counts := map[install.State]int{}
	for _, client := range selected {
		diagnosis := installer.Diagnose(ctx, client)
		counts[diagnosis.State]++
		if !e.asJSON {
			printDiagnosis(e.Out, diagnosis)
		} else if err := e.Out.WriteJSON(diagnosis); err != nil {
			return err
		}
	}
	healthyCount := counts[install.Healthy]
	if check && (counts[install.Unhealthy] > 0 || healthyCount == 0 || len(names) > 0 && healthyCount < len(selected)) {
		return exitStatus(exitFailed)
	}
	return nil
}

func printDiagnosis(out *terminal.Stream, diagnosis install.Diagnosis) {
	style := map[install.State]terminal.Style{
		install.NotFound: terminal.Faint, install.NotSetUp: terminal.Yellow, install.Unhealthy: terminal.Red, install.Healthy: terminal.Green,
	}[diagnosis.State]
	line := fmt.Sprintf("%-16s", diagnosis.Client) + out.Paint(style, string(diagnosis.State))
	if !diagnosis.LastActivity.IsZero() {
		line += ", last heard from " + humanize.Time(diagnosis.LastActivity)
	} else if diagnosis.State == install.Healthy {
		line += ", but never heard from"
	}
	out.Println(line)
	if diagnosis.Hint != "" {
		out.Println("    " + out.Escape(diagnosis.Hint))
	}
}
