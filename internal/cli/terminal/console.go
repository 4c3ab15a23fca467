package terminal

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// Console is a command's three standard streams. Results go to Out; hints, warnings and questions go to Err.
type Console struct {
	Out, Err *Stream

	in    *bufio.Reader
	paged *pagedOutput
	// StopProgress removes the progress line, if there is one. Any output calls it.
	StopProgress func()
}

// Open returns the console of this process.
func Open() *Console {
	c := &Console{in: bufio.NewReader(os.Stdin), StopProgress: func() {}}
	c.Out, c.Err = newStream(c, os.Stdout), newStream(c, os.Stderr)
	return c
}

// Close flushes the output, waits for the pager, and returns any write error. Standard error remains usable.
func (c *Console) Close() error {
	c.StopProgress()
	err := c.Out.buffer.Flush()
	if c.paged != nil {
		err = cmp.Or(err, c.showPaged())
	}
	return err
}

// Hint suggests the next command on standard error, also if that is a pipe that an agent reads.
func (c *Console) Hint(format string, args ...any) {
	c.writeStderr(c.Err.Paint(Faint, fmt.Sprintf(format, args...)) + "\n")
}

// Inform writes a status message to standard error.
func (c *Console) Inform(text string) { c.writeStderr(c.Err.Escape(text) + "\n") }

// Warn writes each warning to standard error.
func (c *Console) Warn(warnings ...string) {
	for _, warning := range warnings {
		c.writeStderr(c.Err.Paint(Yellow, "undofs: ") + c.Err.Escape(warning) + "\n")
	}
}

// Fail writes an error message to standard error.
func (c *Console) Fail(text string) {
	c.writeStderr(c.Err.Paint(Red, "undofs: ") + c.Err.Escape(text) + "\n")
}

// writeStderr writes text after the output so far.
func (c *Console) writeStderr(text string) {
	c.Out.Flush()
	_, _ = c.Err.buffer.WriteString(text) // a failure cannot be reported anywhere
	c.Err.Flush()
}

// CanAsk reports whether a person can see a question and answer it.
func (c *Console) CanAsk() bool { return c.Err.Interactive && term.IsTerminal(int(os.Stdin.Fd())) }

// Confirm asks a yes-or-no question. The default is no.
func (c *Console) Confirm(question string) bool {
	answer, _ := c.Ask(question + " [y/N]")
	return answer == "y" || answer == "yes"
}

// Ask returns a line of standard input in lower case, or false at its end.
func (c *Console) Ask(question string) (answer string, answered bool) {
	c.writeStderr(c.Err.Escape(question) + " ")
	line, err := c.in.ReadString('\n')
	if err != nil {
		c.Inform("")
	}
	return strings.ToLower(strings.TrimSpace(line)), line != ""
}
