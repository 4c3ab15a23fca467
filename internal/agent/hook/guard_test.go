package hook

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"undofs/internal/testing/treetest"
)

func TestGuardAsksIfSavingTimesOut(t *testing.T) {
	for name, c := range map[string]struct {
		command     string
		delay       time.Duration
		expectedAsk bool
	}{
		"saved in time":        {"rm a", saveTimeout - time.Second, false},
		"not saved in time":    {"rm a", saveTimeout + time.Second, true},
		"nothing is destroyed": {"touch a", saveTimeout + time.Second, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, treetest.Tree{"a": "the only copy\n"})
			call := f.newAgent("one").newShellCall(c.command)
			f.openDelay = c.delay
			synctest.Test(t, func(t *testing.T) {
				f.T = t
				reply := call.send("PreToolUse", call.members)
				if actual := strings.Contains(reply, `"permissionDecision":"ask"`); actual != c.expectedAsk {
					t.Errorf("reply = %q, expected it to ask: %v", reply, c.expectedAsk)
				}
			})
		})
	}
}
