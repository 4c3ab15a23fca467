package worker

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Timeout is the longest time that the supervisor waits for a worker's reply.
const Timeout = 50 * time.Second

// Result is the outcome of running a worker.
type Result struct {
	// Messages are those from [SendMessage] and [SendReply]. Output is the rest of the worker's stdout and stderr.
	Messages []string
	Output   string
	// If there is no reply, Exit is set if the worker has exited, and otherwise Err has the reason.
	Exit *os.ProcessState
	Err  error
}

// HasReply reports whether the worker has called [SendReply].
func (r *Result) HasReply() bool { return len(r.Messages) == 2 }

// WriteResponse writes reply to standard output. It ignores a closed pipe, which must not make the hook fail.
func WriteResponse(reply string) {
	signal.Ignore(syscall.SIGPIPE)
	_, _ = os.Stdout.WriteString(reply)
}

// Run starts the program at path as a worker that inherits standard input, and waits for its reply.
// After timeout the worker keeps running, so that a long scan still completes.
func Run(path string, args []string, timeout time.Duration) *Result {
	output, writeEnd, err := os.Pipe()
	if err != nil {
		return &Result{Err: err}
	}
	process, err := os.StartProcess(path, slices.Concat([]string{path}, args), &os.ProcAttr{
		Env:   append([]string{parentVariable + "=" + strconv.Itoa(os.Getppid())}, os.Environ()...), // the first duplicate wins
		Files: []*os.File{os.Stdin, writeEnd, writeEnd},
	})
	_ = writeEnd.Close()
	result, fields, signals := &Result{Err: err}, make(chan string), make(chan os.Signal, 1)
	go readFields(output, fields)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGSEGV)
	for deadline, isMessage := time.After(timeout), false; result.Err == nil && !result.HasReply(); isMessage = !isMessage {
		select {
		case field, isOpen := <-fields:
			switch {
			case !isOpen:
				result.Exit, result.Err = process.Wait()
				return result
			case isMessage:
				result.Messages = append(result.Messages, field)
			default:
				result.Output += field
			}
		case received := <-signals:
			result.Err = errors.New("it received the signal " + received.String())
		case <-deadline:
			result.Err = errors.New("it has not finished in " + timeout.String())
		}
	}
	if process != nil && len(result.Messages) == 0 {
		_ = process.Kill() // it is still blocked on standard input
	}
	return result
}

// readFields sends each text that precedes a delimiter or the end of output, and then closes fields.
func readFields(output *os.File, fields chan<- string) {
	defer close(fields)
	var field []byte
	for buffer := make([]byte, 4096); ; {
		count, err := output.Read(buffer)
		for _, b := range buffer[:count] {
			if field = append(field, b); b == delimiter {
				fields <- string(field[:len(field)-1])
				field = nil
			}
		}
		if err != nil {
			fields <- string(field)
			return
		}
	}
}
