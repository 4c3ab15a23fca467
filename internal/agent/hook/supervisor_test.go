package hook

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"undofs/internal/agent/worker"
	"undofs/internal/testing/treetest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"faulty-worker": runFaultyWorker}) }

// runFaultyWorker fails in the way that its argument names. No recover can catch these failures.
func runFaultyWorker() {
	_ = worker.SendMessage(strconv.Itoa(os.Getpid()))
	switch os.Args[1] {
	case "panic":
		go panic("in another goroutine")
	case "fatal":
		var mutex sync.Mutex
		mutex.Unlock()
	case "kill":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
	case "reply":
		fmt.Print("noise")
		_ = worker.SendReply(strings.Repeat("reply", 2000))
	}
	time.Sleep(time.Minute)
}

func superviseFaultyWorker(t *testing.T, fault string, timeout time.Duration) *worker.Result {
	t.Cleanup(func() { signal.Reset() })
	program, err := exec.LookPath("faulty-worker")
	treetest.Must(t, err)
	result := worker.Run(program, []string{fault}, timeout)
	if result.Exit == nil && len(result.Messages) > 0 {
		pid, _ := strconv.Atoi(result.Messages[0])
		process, err := os.FindProcess(pid)
		treetest.Must(t, err)
		treetest.Must(t, process.Kill()) // succeeds only if Run left the worker running
		_, _ = process.Wait()
	}
	return result
}

func TestWorkerFailureBecomesWarning(t *testing.T) {
	for expected, result := range map[string]*worker.Result{
		"panic: in another goroutine": superviseFaultyWorker(t, "panic", time.Minute),
		"fatal error: sync":           superviseFaultyWorker(t, "fatal", time.Minute),
		map[bool]string{false: "killed", true: "exit status"}[runtime.GOOS == "windows"]: superviseFaultyWorker(t, "kill", time.Minute),
		"has not finished": superviseFaultyWorker(t, "hang", 300*time.Millisecond),
		"no-such-program":  worker.Run("/no-such-program", nil, time.Minute),
	} {
		if warning := describeFailure(result); result.HasReply() || !strings.Contains(warning, expected) {
			t.Errorf("warning = %q, expected it to contain %q", warning, expected)
		}
	}
}

func TestReplyIsSeparatedFromOtherOutput(t *testing.T) {
	result := superviseFaultyWorker(t, "reply", time.Minute)
	if !result.HasReply() || result.Messages[1] != strings.Repeat("reply", 2000) {
		t.Errorf("messages = %.100q, expected the process ID and the reply", result.Messages)
	}
	if result.Exit != nil {
		t.Errorf("exit state = %v, expected Run to return before the worker exits", result.Exit)
	}
}
