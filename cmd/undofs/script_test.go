package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"undofs/fsops"
	"undofs/internal/testing/mcptest"
	"undofs/internal/testing/treetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"undofs": main, "call": wrapAsProgram(runMCPCalls), "agent": wrapAsProgram(runAgent), "onpty": wrapAsProgram(runOnPTY)})
}

func TestScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts use a Unix shell, terminal and paths")
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			work := fsops.Canonical(env.WorkDir)
			env.Setenv("WORK", work)
			env.Setenv("UNDOFS_STATE_DIR", filepath.Join(work, "state"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "a")
				env.Setenv("GIT_"+role+"_EMAIL", "a@example.invalid")
			}
			env.Setenv("PAGER", "")
			env.Setenv("GORACE", "atexit_sleep_ms=0") // otherwise each command takes a second under the race detector
			env.Cd = filepath.Join(work, "project")
			return os.MkdirAll(env.Cd, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": checkExitCode, "same": compareTrees, "put": writeFile},
	})
}

// checkExitCode CODE COMMAND... is exec with the exit code checked.
func checkExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit := new(*exec.ExitError); errors.As(ts.Exec(args[1], args[2:]...), exit) {
		code = (*exit).ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

// compareTrees DIR DIR compares two trees' contents, links and modes.
func compareTrees(ts *testscript.TestScript, _ bool, args []string) {
	t := scriptT{ts}
	treetest.Equal(t, treetest.ReadWithModes(t, ts.MkAbs(args[0])), treetest.ReadWithModes(t, ts.MkAbs(args[1])))
}

type scriptT struct{ *testscript.TestScript }

func (scriptT) Helper() {}

// writeFile NAME CONTENT writes a file, as a user would. Both take Go's escapes.
func writeFile(ts *testscript.TestScript, _ bool, args []string) {
	name, err := strconv.Unquote(`"` + args[0] + `"`)
	ts.Check(err)
	content, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(name), []byte(content), 0o644))
}

func wrapAsProgram(run func(args []string) error) func() {
	return func() {
		if err := run(os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// runMCPCalls SESSION [TOOL JSON]... makes MCP calls to a server of the current directory.
func runMCPCalls(args []string) error {
	server := exec.Command("undofs", ".")
	server.Env, server.Stderr = append(os.Environ(), "UNDOFS_SESSION="+args[0]), os.Stderr
	client, err := mcptest.Start(server)
	if err != nil {
		return err
	}
	err = client.Initialize()
	for args = args[1:]; err == nil && len(args) > 0; args = args[2:] {
		err = callTool(client, args[0], args[1])
	}
	return errors.Join(err, client.Close(), server.Wait())
}

func callTool(client *mcptest.Client, tool, text string) error {
	var args mcptest.Args
	if err := json.Unmarshal([]byte(text), &args); err != nil {
		return err
	}
	reply, err := client.Call(tool, args)
	if reply.IsError {
		return errors.New(reply.Text)
	}
	fmt.Println(reply.Text)
	return err
}

// runAgent SESSION [prompt TEXT | bash COMMAND | begin COMMAND]... sends Claude Code's hook events around
// shell commands. begin runs its command and sends no closing event.
func runAgent(args []string) error {
	cwd, err := os.Getwd()
	for rest := args[1:]; err == nil && len(rest) > 0; rest = rest[2:] {
		event := agentEvent{Session: args[0], Cwd: cwd}
		if rest[0] == "prompt" {
			event.Prompt = rest[1]
			err = event.send("UserPromptSubmit")
			continue
		}
		event.Tool = "Bash"
		event.Use = rand.Text()
		event.Input = map[string]string{"command": rest[1]}
		shell := exec.Command("sh", "-ec", rest[1])
		shell.Stderr = os.Stderr
		err = errors.Join(event.send("PreToolUse"), shell.Run())
		if err == nil && rest[0] == "bash" {
			err = event.send("PostToolUse")
		}
	}
	return err
}

type agentEvent struct {
	Name    string            `json:"hook_event_name"`
	Session string            `json:"session_id"`
	Cwd     string            `json:"cwd"`
	Prompt  string            `json:"prompt,omitempty"`
	Tool    string            `json:"tool_name,omitempty"`
	Use     string            `json:"tool_use_id,omitempty"`
	Input   map[string]string `json:"tool_input,omitempty"`
}

func (e agentEvent) send(name string) error {
	e.Name = name
	event, err := json.Marshal(e)
	if err != nil {
		return err
	}
	hook := exec.Command("undofs", "hook")
	hook.Stdin = bytes.NewReader(event)
	hook.Stderr = os.Stderr
	return hook.Run()
}

// onpty COMMAND... runs a command on a real terminal, types this program's input into it, and prints what it shows.
func runOnPTY(args []string) error {
	command := exec.Command(args[0], args[1:]...)
	columns, _ := strconv.Atoi(os.Getenv("PTY_COLUMNS"))
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: uint16(columns)})
	if err != nil {
		return err
	}
	defer terminal.Close()
	if _, err := io.Copy(terminal, os.Stdin); err != nil {
		return err
	}
	var shown bytes.Buffer
	_, _ = shown.ReadFrom(terminal) // on Linux it ends with EIO
	fmt.Print(strings.ReplaceAll(shown.String(), "\r\n", "\n"))
	return command.Wait()
}
