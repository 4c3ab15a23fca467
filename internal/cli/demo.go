package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
	"undofs/internal/cli/terminal"
)

func newDemoCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Watch a bad edit and a bad command being undone, in a scratch directory", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runDemo(command.Context(), e.Out) },
	}
}

// demoStep is a call of the server's tool with JSON arguments or, if tool is empty, a command line of undofs.
type demoStep struct{ caption, tool, arguments string }

const demoEdit = `{"path": "config.toml", "edits": [{"oldText": %q, "newText": %q}]}`

func listDemoSteps() []demoStep {
	remove := "rm -r notes"
	if runtime.GOOS == "windows" {
		remove = "cmd /c rmdir /s /q notes"
	}
	return []demoStep{
		{"An agent makes a bad edit.", "edit_file", fmt.Sprintf(demoEdit, "backups = true", "backups = false")},
		{"Then it makes a good one, in the same file.", "edit_file", fmt.Sprintf(demoEdit, "size = 128", "size = 512")},
		{"Undo reverts only the bad edit.", "undo", `{"id": 1}`},
		{"The good edit is still there.", "read_text_file", `{"path": "config.toml"}`},
		{"Now a shell command removes a directory.", "", "run -- " + remove},
		{"The log lists all of these changes.", "", "log"},
		{"That can be undone too.", "", "undo"},
		{"The notes are back.", "read_text_file", `{"path": "notes/ideas.txt"}`},
	}
}

// runDemo drives the real binary as an MCP client and from the command line.
func runDemo(ctx context.Context, out *terminal.Stream) error {
	scratchDir, err := os.MkdirTemp("", "undofs-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratchDir)
	project := filepath.Join(fsops.Canonical(scratchDir), "project")
	self, err := os.Executable()
	err = errors.Join(err,
		os.MkdirAll(filepath.Join(project, "notes"), 0o700),
		os.WriteFile(filepath.Join(project, "config.toml"), []byte("backups = true\n\n[cache]\nsize = 128\n"), 0o600),
		os.WriteFile(filepath.Join(project, "notes", "ideas.txt"), []byte("The only copy of a good idea.\n"), 0o600))
	if err != nil {
		return err
	}
	environment := append(os.Environ(), "UNDOFS_STATE_DIR="+filepath.Join(scratchDir, "journal"), "UNDOFS_SESSION=demo")
	newProcess := func(commandLine string) *exec.Cmd {
		return &exec.Cmd{Path: self, Args: strings.Fields("undofs " + commandLine), Dir: project, Env: environment}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: getVersion()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: newProcess("serve .")}, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	// The demo omits code fences and the headers of diffs.
	omitted := regexp.MustCompile("(?m)^```.*\n?|^(diff --git|Index:)(?s:.*?)^@@.*\n|" + regexp.QuoteMeta(project+fsops.Separator))
	for _, step := range listDemoSteps() {
		action := cmp.Or(step.tool, "undofs "+step.arguments)
		out.Println(out.Paint(terminal.Bold, step.caption) + " " + out.Paint(terminal.Cyan, "("+action+")"))
		var output []byte
		if step.tool == "" {
			output, err = newProcess(step.arguments).Output()
		} else {
			output, err = callDemoTool(ctx, session, step)
		}
		if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
			output = exitErr.Stderr
		}
		if err != nil {
			return fmt.Errorf("%s failed: %w: %s", action, err, output)
		}
		for line := range strings.Lines(strings.TrimSpace(omitted.ReplaceAllString(string(output), ""))) {
			out.Println("    " + out.Paint(terminal.HunkStyles[line[0]], strings.TrimSuffix(line, "\n")))
		}
		out.Println("")
	}
	out.Println("The scratch directory and its journal are removed. `undofs install` does the same for your agents' tools and commands.")
	return nil
}

func callDemoTool(ctx context.Context, session *mcp.ClientSession, step demoStep) (output []byte, err error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.arguments)})
	if err != nil {
		return nil, err
	}
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			output = append(output, strings.TrimSpace(text.Text)+"\n"...)
		}
	}
	if result.IsError {
		err = errors.New("the tool returned an error")
	}
	return output, err
}
