package review

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

func TestInFirefox(t *testing.T) {
	executable := os.Getenv("UNDOFS_FIREFOX")
	if executable == "" {
		t.Skip("runs with UNDOFS_FIREFOX")
	}
	browser := startFirefox(t, executable)
	for _, scenario := range []func(pageDriver){decideOnHunks, decideOnTurns, commentOnLines, stageKeptWork, useATimeline} {
		t.Run(getFunctionName(scenario), func(t *testing.T) { runScenario(t, browser, scenario) })
	}
}

// firefox drives a headless Firefox through Marionette, its WebDriver protocol over TCP.
type firefox struct {
	connection net.Conn
	reader     *bufio.Reader
}

type object = map[string]any

func startFirefox(t *testing.T, executable string) *firefox {
	profile := t.TempDir()
	// Port 0 is any free one. The proxy keeps the browser's own requests on this machine.
	treetest.Write(t, profile, treetest.Tree{"user.js": `user_pref("marionette.port", 0);
		user_pref("network.proxy.type", 1);
		user_pref("network.proxy.socks", "127.0.0.1");
		user_pref("network.proxy.socks_port", 1);
		user_pref("network.proxy.failover_direct", false);
		user_pref("network.proxy.allow_bypass", false);
		user_pref("network.dns.disabled", true);`})
	command := exec.Command(executable, "--headless", "--marionette", "--no-remote", "--profile", profile)
	command.Env = append(os.Environ(), "HOME="+profile, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=")
	treetest.Must(t, command.Start())
	f := new(firefox)
	t.Cleanup(func() {
		if f.connection == nil || f.call("Marionette:Quit", object{}, nil) != nil {
			_ = command.Process.Kill()
		}
		_ = command.Wait()
	})
	var port []byte
	for start := time.Now(); len(port) == 0 && time.Since(start) < 3*browserTimeout; time.Sleep(100 * time.Millisecond) {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	treetest.Must(t, err)
	f.connection, f.reader = connection, bufio.NewReader(connection)
	_, err = f.readPacket() // the greeting
	treetest.Must(t, err)
	treetest.Must(t, f.call("WebDriver:NewSession", object{}, nil))
	return f
}

// readPacket reads a length, a colon and that many bytes.
func (f *firefox) readPacket() ([]byte, error) {
	var length int
	if _, err := fmt.Fscanf(f.reader, "%d:", &length); err != nil {
		return nil, err
	}
	packet := make([]byte, length)
	_, err := io.ReadFull(f.reader, packet)
	return packet, err
}

func (f *firefox) call(command string, parameters object, result any) error {
	request, _ := json.Marshal([]any{0, 1, command, parameters})
	_ = f.connection.SetDeadline(time.Now().Add(3 * browserTimeout))
	if _, err := fmt.Fprintf(f.connection, "%d:%s", len(request), request); err != nil {
		return err
	}
	packet, err := f.readPacket()
	if err != nil {
		return err
	}
	var response [4]jsontext.Value // type, ID, error, result
	switch err := json.Unmarshal(packet, &response); {
	case err != nil:
		return err
	case string(response[2]) != "null":
		return fmt.Errorf("%s: %s", command, response[2])
	case result != nil:
		return json.Unmarshal(response[3], result)
	}
	return nil
}

func (f *firefox) navigate(address string) error {
	return f.call("WebDriver:Navigate", object{"url": address}, nil)
}

func (f *firefox) resize(width, height int64) error {
	return f.call("WebDriver:SetWindowRect", object{"width": width, "height": height}, nil)
}

func (f *firefox) perform(source string, actions ...object) error {
	return f.call("WebDriver:PerformActions", object{"actions": []object{{"type": source, "id": source, "actions": actions}}}, nil)
}

func (f *firefox) pressKey(key rune) error {
	value := strings.NewReplacer(enter, "\ue006", escape, "\ue00c").Replace(string(key))
	return f.perform("key", object{"type": "keyDown", "value": value}, object{"type": "keyUp", "value": value})
}

// clickAt releases all input state first, so that Firefox does not count two clicks as a double click.
func (f *firefox) clickAt(x, y float64, _ int) error {
	if err := f.call("WebDriver:ReleaseActions", object{}, nil); err != nil {
		return err
	}
	return f.perform("pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (f *firefox) evaluate(expression string) (string, error) {
	var result struct {
		Value string `json:"value"`
	}
	err := f.call("WebDriver:ExecuteScript", object{"script": "return String(" + expression + ")", "args": []any{}}, &result)
	return result.Value, err
}
