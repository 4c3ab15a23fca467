package hook

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"undofs/internal/agent/clients"
	"undofs/internal/agent/worker"
)

// exitNoEvent is the exit code of a worker whose input is not an event.
const exitNoEvent = 1

// Supervise gives the client the worker's response or, if the worker failed, a warning. It returns the hook's exit code,
// which is 0 unless the input was not an event. client is [Options.Client].
func Supervise(client string) (exitCode int) {
	defer func() {
		if value := recover(); value != nil { // a panic exits with 2, which would block the agent's call
			fmt.Fprintln(os.Stderr, "undofs: the hook failed:", value)
		}
	}()
	result := worker.RunSelf()
	event := &clients.Event{Client: client}
	switch {
	case result.HasReply():
		worker.WriteResponse(result.Messages[1])
		return 0
	case len(result.Messages) > 0:
		_, _ = fmt.Sscanf(result.Messages[0], eventHeaderFormat, &event.Client, &event.Name)
	case result.Exit != nil && result.Exit.ExitCode() == exitNoEvent:
		fmt.Fprint(os.Stderr, result.Output)
		return exitNoEvent
	}
	warning := "the hook failed (" + describeFailure(result) + "), so what the agent does now may not be undoable"
	worker.WriteResponse(encodeResponse(event, clients.Response{Warning: warning}))
	return 0
}

// describeFailure returns the reason why result has no reply.
func describeFailure(result *worker.Result) string {
	if result.Err != nil {
		return result.Err.Error()
	}
	cause, _, _ := strings.Cut(strings.TrimSpace(result.Output), "\n")
	return cmp.Or(cause, result.Exit.String())
}
