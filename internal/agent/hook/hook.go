// Package hook handles one event of an agent client's hooks: it records the prompt or call in the journal, and builds the response.
//
// A hook runs as two processes, for the reasons that package worker gives. [RunWorker] reads and handles the event.
// [Supervise] is the process that the client started, and responds in the worker's place if that fails.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"undofs/internal/agent/clients"
	"undofs/internal/agent/worker"
	"undofs/internal/message"
	"undofs/journal"
)

// Options are the hook command's flags, and the parts of the command line program that a hook uses.
type Options struct {
	// Client is the name of the client whose configuration has the hook. The first release's hooks have none.
	Client string
	// NoPrompts keeps the text of prompts out of the journal.
	NoPrompts bool
	// UsageError is the error in the hook's command line, if any. It becomes a warning, and the event is not recorded.
	UsageError error

	OpenJournal func() (*journal.Journal, error)
	// NewCommand returns a detached undofs process with args and the hook's global flags.
	NewCommand func(args ...string) *exec.Cmd
	// IsGuardEnabled reports the configuration file's guard setting, after OpenJournal.
	IsGuardEnabled func() bool
	// RunRetention starts retention in another process if it is due, and returns a warning if it cannot keep the size limit.
	RunRetention func(context.Context) (warning string)
}

const maxEventBytes = 256 << 20

// eventHeaderFormat encodes the client and the name of an event, which the supervisor needs to respond.
const eventHeaderFormat = "%q %q"

// RunWorker handles the event on standard input, and sends the response to the supervisor.
// It returns an error only if the input is not an event, or the supervisor is gone.
func RunWorker(ctx context.Context, options Options) error {
	h := &handler{Options: options, receivedAt: time.Now(), send: worker.SendReply}
	input := &io.LimitedReader{R: os.Stdin, N: maxEventBytes}
	var err error
	if h.event, err = clients.Read(input, clients.Find(h.Client)); err != nil && input.N > 0 {
		return cmp.Or(options.UsageError, fmt.Errorf("standard input is not a hook event in JSON: %w", err))
	} else if err != nil {
		h.event = &clients.Event{Client: h.Client}
		h.warn("an event of over " + message.FormatBytes(maxEventBytes) + " is not journaled")
	}
	if err := worker.SendMessage(fmt.Sprintf(eventHeaderFormat, h.event.Client, h.event.Name)); err != nil {
		return err
	}
	switch {
	case h.event.Kind == clients.Ignored:
	case options.UsageError != nil:
		h.warn("nothing is journaled: invalid hook command: " + options.UsageError.Error())
	default:
		h.handleEvent(ctx)
	}
	return h.finish()
}

func encodeResponse(event *clients.Event, response clients.Response) string {
	if response.Warning != "" {
		response.Warning = "undofs: " + message.Escape(response.Warning)
	}
	return event.EncodeResponse(response)
}
