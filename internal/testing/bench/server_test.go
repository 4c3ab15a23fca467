package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"undofs/internal/testing/mcptest"
)

type args = mcptest.Args

// server is a running MCP server and its workspace.
type server struct {
	workspace
	argv    []string
	process *exec.Cmd
	client  *mcptest.Client
	started time.Time
}

// startServer starts a server, and makes the handshake.
func (u *suite) startServer(w workspace, argv ...string) *server {
	s := &server{workspace: w, argv: argv, process: w.newCommand(append(argv[:len(argv):len(argv)], w.dir)...)}
	s.process.Dir = "" // the command may name files relative to the caller's directory
	stderr := mustGet(os.Create(w.state + ".log"))
	defer stderr.Close()
	s.process.Stderr, s.started = stderr, time.Now()
	s.client = mustGet(mcptest.Start(s.process))
	u.running = append(u.running, s)
	if err := s.client.Initialize(); err != nil {
		must(fmt.Errorf("%s did not start: %w\n%s", argv[0], err, mustGet(os.ReadFile(stderr.Name()))))
	}
	return s
}

// stopServers stops all but the first few servers that were started.
func (u *suite) stopServers(keep int) {
	for _, s := range u.running[keep:] {
		s.client.Close()
		killTimer := time.AfterFunc(10*time.Second, func() { _ = s.process.Process.Kill() })
		_ = s.process.Wait() // the exit status is not measured
		killTimer.Stop()
	}
	u.running = u.running[:keep]
}

// exchange sends encoded requests and returns their responses, with the time of the last byte.
func (s *server) exchange(requests []byte, count int) (responses []mcptest.Message, end time.Time) {
	sent := make(chan error, 1)
	if count == 1 {
		sent <- s.client.Send(requests)
	} else {
		go func() { sent <- s.client.Send(requests) }() // a server may respond before it has read all requests
	}
	for len(responses) < count {
		lines := make([][]byte, count-len(responses))
		for i := range lines {
			lines[i] = mustGet(s.client.ReadLine())
		}
		end = time.Now()
		for _, line := range lines {
			var message mcptest.Message
			must(json.Unmarshal(line, &message))
			if message.Method == "" {
				responses = append(responses, message)
			}
		}
	}
	must(<-sent)
	return responses, end
}

// send pipelines calls of one tool, and returns the replies, errors included.
func (s *server) send(tool string, calls ...args) (replies []mcptest.Reply, elapsed time.Duration) {
	var requests []byte
	for _, call := range calls {
		line, _ := s.client.EncodeCall(tool, call)
		requests = append(requests, line...)
	}
	start := time.Now()
	responses, end := s.exchange(requests, len(calls))
	for _, response := range responses {
		replies = append(replies, mustGet(response.Reply()))
	}
	return replies, end.Sub(start)
}

// response is the output and the duration of a call or a command.
type response struct {
	text    string
	elapsed time.Duration
}

// expectText checks that the text contains expected, and returns the elapsed time.
func (o response) expectText(expected string) time.Duration {
	expect(strings.Contains(o.text, expected), "the response lacks %.200q: %.300q", expected, o.text)
	return o.elapsed
}

// call pipelines calls that must all succeed. The text is the last reply's.
func (s *server) call(tool string, calls ...args) response {
	replies, elapsed := s.send(tool, calls...)
	for _, reply := range replies {
		expect(!reply.IsError, "%s: %.500s", tool, reply.Text)
	}
	return response{replies[len(replies)-1].Text, elapsed}
}

// readPeakMegabytes reads VmHWM. The figure from wait4 is unusable, since it starts at the parent's peak.
func (s *server) readPeakMegabytes() float64 {
	status := mustGet(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid)))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	expect(match != nil, "%s has ended", s.argv[0])
	return mustGet(strconv.ParseFloat(string(match[1]), 64)) * 1024 / 1e6
}
