// Package worker runs a hook in a second process, and supervises it.
//
// A Go program that crashes exits with code 2, which makes a client block the agent's call, and no code inside a
// process can handle every crash or hung system call. So the process that the client starts is only a supervisor:
// it passes its standard input to a worker, and forwards the worker's reply.
//
// Package initialization is the largest cost of a hook apart from its scan. So the supervisor runs in this package's
// init function, and exits before most other packages are initialized unless the worker fails. Go initializes
// packages in import path order among those whose imports are done. This package sorts before unicode, on which
// all the costly packages depend, so it must not import anything that depends on unicode.
package worker

import (
	"os"
	"sync"
	"syscall"
	"time"
)

// parentVariable is the environment variable that marks a process as a worker. Its value is [ParentPID].
const parentVariable = "UNDOFS_HOOK_PARENT"

// ParentPID is, in a worker, the ID of the process that started the hook. In any other process it is empty.
var ParentPID = os.Getenv(parentVariable)

func init() {
	switch {
	case ParentPID != "":
		_ = os.Unsetenv(parentVariable)
	case len(os.Args) > 1 && os.Args[1] == "hook":
		if result := RunSelf(); result.HasReply() {
			WriteResponse(result.Messages[1])
			syscall.Exit(0)
		}
	}
}

// RunSelf runs this executable as a worker with the same arguments. Later calls return the first result.
var RunSelf = sync.OnceValue(func() *Result {
	self, err := os.Executable()
	if err != nil {
		return &Result{Err: err}
	}
	return Run(self, os.Args[1:], Timeout)
})

// delimiter encloses each of a worker's two messages, to separate them from other output such as a stack trace.
const delimiter = '\x00'

// SendMessage sends the worker's first message, which identifies the event that it has read.
func SendMessage(text string) error {
	_, err := os.Stdout.WriteString(string(delimiter) + text + string(delimiter))
	return err
}

// SendReply sends the reply, after [SendMessage]. The supervisor then exits, and the worker may keep running.
func SendReply(text string) error {
	// Yield the CPU: the supervisor is usually scheduled on this core, where it would wait for the worker.
	defer time.Sleep(time.Millisecond)
	return SendMessage(text)
}
