package terminal

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	"github.com/kballard/go-shellquote"
)

// pagedOutput is what a command has written to the terminal since [Console.Page].
type pagedOutput struct{ stdout, stderr bytes.Buffer }

// Page holds back the rest of the output on a terminal until Close, which shows it in the user's pager if it
// exceeds the screen. Standard error follows it, so no prompt can be shown.
func (c *Console) Page() {
	if c.Out.height == 0 {
		return
	}
	c.Out.Flush()
	c.paged = &pagedOutput{}
	c.Out.buffer.Reset(&c.paged.stdout)
	if c.Err.Interactive {
		c.Err.buffer.Reset(&c.paged.stderr)
	}
}

func (c *Console) showPaged() error {
	c.Err.buffer.Reset(os.Stderr)
	defer c.writeStderr(c.paged.stderr.String())
	output := &c.paged.stdout
	if command := getPagerCommand(); len(command) > 0 && bytes.Count(output.Bytes(), []byte("\n")) >= c.Out.height {
		pager := exec.Command(command[0], command[1:]...)
		pager.Stdin, pager.Stdout, pager.Stderr = output, os.Stdout, os.Stderr
		// As in git: keep colors and leave the text on the screen, unless the user's own LESS says otherwise.
		pager.Env = append([]string{"LESS=FRX"}, os.Environ()...)
		// Ignore Ctrl-C, which is meant for the pager. Exiting first would leave it competing with the shell for the terminal.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		if pager.Start() == nil {
			_ = pager.Wait() // the user may quit it before the end of the output
			return nil
		}
	}
	_, err := output.WriteTo(os.Stdout)
	return err
}

// getPagerCommand returns nil if paging is disabled.
func getPagerCommand() []string {
	for _, variable := range []string{"UNDOFS_PAGER", "PAGER"} {
		if value, isSet := os.LookupEnv(variable); isSet {
			command, _ := shellquote.Split(filepath.ToSlash(value)) // Split would drop a Windows path's backslashes
			return command
		}
	}
	if os.Getenv("TERM") == "dumb" {
		return nil
	}
	return []string{"less"}
}
