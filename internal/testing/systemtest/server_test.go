package systemtest

import (
	"bytes"
	"os/exec"
	"sync"

	"undofs/internal/testing/mcptest"
)

type args = mcptest.Args

// call is a tool with its arguments. Paths are relative to the workspace.
type call struct {
	tool string
	args args
}

func writeCall(path, content string) call {
	return call{"write_file", args{"path": path, "content": content}}
}

func appendCall(path, content string) call {
	return call{"append_file", args{"path": path, "content": content}}
}

func editCall(path, oldText, newText string) call {
	return call{"edit_file", args{"path": path, "edits": []args{{"oldText": oldText, "newText": newText}}}}
}

func moveCall(from, to string) call {
	return call{"move_file", args{"source": from, "destination": to}}
}

func copyCall(from, to string) call {
	return call{"copy_file", args{"source": from, "destination": to}}
}

func deleteCall(path string) call { return call{"delete_file", args{"path": path, "recursive": true}} }

func readCall(path string) call { return call{"read_text_file", args{"path": path}} }

func undoCall() call { return call{"undo", args{}} }

func batchCall(steps ...call) call {
	var changes []args
	for _, step := range steps {
		step.args["tool"] = step.tool
		changes = append(changes, step.args)
	}
	return call{"apply_changes", args{"changes": changes}}
}

// server is a running server and its client.
type server struct {
	*mcptest.Client
	workspace *workspace
	process   *exec.Cmd
	// kill terminates the server at once. Its last responses can still be read.
	kill func()
	// stop ends its input and waits for it.
	stop func()
}

func (p *workspace) serve(flags ...string) *server {
	p.Helper()
	return p.start(p.newCommand(append(flags, p.work)...))
}

func (p *workspace) start(process *exec.Cmd) *server {
	p.Helper()
	var stderr bytes.Buffer
	process.Stderr = &stderr
	client, err := mcptest.Start(process)
	p.must(err)
	s := &server{Client: client, workspace: p, process: process, kill: func() { _ = process.Process.Kill() }}
	s.stop = sync.OnceFunc(func() {
		_ = client.Close()
		_ = process.Wait()
		p.checkNoCrash(stderr.String())
	})
	p.Cleanup(func() {
		s.kill()
		s.stop()
	})
	p.must(client.Initialize())
	return s
}

// tryCall makes a call that may be refused. Any goroutine may call it.
func (s *server) tryCall(c call) mcptest.Reply {
	s.workspace.Helper()
	reply, err := s.Call(c.tool, c.args)
	if err != nil {
		s.workspace.Errorf("%s: the connection failed: %v", c.tool, err)
		return mcptest.Reply{IsError: true, Text: err.Error()}
	}
	s.workspace.checkNoCrash(reply.Text)
	return reply
}

// mustCall makes a call that must succeed.
func (s *server) mustCall(c call) mcptest.Reply {
	s.workspace.Helper()
	reply := s.tryCall(c)
	if reply.IsError {
		s.workspace.Fatalf("%s: %s", c.tool, reply.Text)
	}
	return reply
}

// expectRefusal makes a call that must fail, with all the phrases in its message.
func (s *server) expectRefusal(c call, phrases ...string) {
	s.workspace.Helper()
	if reply := s.tryCall(c); !reply.IsError {
		s.workspace.Errorf("%s was not refused: %.300s", c.tool, reply.Text)
	} else {
		s.workspace.expectOutput(reply.Text, phrases...)
	}
}

// send sends a call without waiting for its response.
func (s *server) send(c call) error {
	line, _ := s.EncodeCall(c.tool, c.args)
	return s.Send(line)
}
