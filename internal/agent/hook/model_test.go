package hook

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// edit replaces one line, which no other edit touches, or creates a file. So the files show whether it is in effect.
type edit struct {
	file, oldLine, newLine string
	// turn is 0 for the person's edit.
	turn uint64
}

// model simulates random activity in a git repository: two sessions with subagents, a formatter, dropped hook events,
// a dev server in the background, and a person who edits, commits and reads the log at any time.
type model struct {
	*fixture
	random        *rand.Rand
	unused, edits []*edit
	turnCount     uint64
	// lateCalls are the actions of subagents that outlive their turn.
	lateCalls []func()
	// serverTurn is the turn that started the dev server, or 0.
	serverTurn uint64
	trace      []string
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{random: rand.New(rand.NewPCG(seed, 0))}
	files := treetest.Tree{}
	for i := range 150 {
		e := &edit{file: fmt.Sprint("new", i), newLine: fmt.Sprintf("<new %d>", i)}
		if i%4 != 0 {
			e.file, e.oldLine = fmt.Sprint("src/", i%7), fmt.Sprintf("<old %d>", i)
			files[e.file] += e.oldLine + "\n}\n\n"
		}
		m.unused = append(m.unused, e)
	}
	m.random.Shuffle(len(m.unused), func(i, j int) { m.unused[i], m.unused[j] = m.unused[j], m.unused[i] })
	m.fixture = newFixture(t, files)
	return m
}

func (m *model) log(format string, args ...any) {
	m.trace = append(m.trace, fmt.Sprintf(format, args...))
}

func (m *model) isOneIn(n int) bool { return m.random.IntN(n) == 0 }

// takeEdit returns an unused edit outside the file busy, and an explicit command that makes it.
func (m *model) takeEdit(turn uint64, busy string) (*edit, string) {
	index := slices.IndexFunc(m.unused, func(e *edit) bool { return e.file != busy })
	e := m.unused[index]
	m.unused = slices.Delete(m.unused, index, index+1)
	m.edits, e.turn = append(m.edits, e), turn
	m.log("turn %d: %s in %s", turn, e.newLine, e.file)
	if e.oldLine == "" {
		return e, fmt.Sprintf("echo '%s' > %s", e.newLine, e.file)
	}
	return e, fmt.Sprintf("sed -i.bak 's/%s/%s/' %s && rm %[3]s.bak", e.oldLine, e.newLine, e.file)
}

// runConcurrentEdits makes random writes as the dev server and the person. The person edits only if canEdit is set, and never the file busy:
// no scan can distinguish such an edit from that of the running call.
func (m *model) runConcurrentEdits(canEdit bool, busy string) {
	if m.serverTurn != 0 {
		m.runShell("echo request >> dev.log")
	}
	if canEdit && m.isOneIn(3) {
		_, script := m.takeEdit(0, busy)
		m.runShell(script)
	}
	if m.isOneIn(3) {
		m.log("the person reads the log")
		m.readLog()
	}
}

// makeCall makes one call of a random kind for turn. It loses at most one of the call's events.
func (m *model) makeCall(a *agent, turn uint64) {
	kind := []string{"write", "explicit", "opaque", "server", "check", "read", "commit"}[m.random.IntN(7)]
	e, script := &edit{}, "true"
	if slices.Contains([]string{"write", "explicit", "opaque", "server"}, kind) {
		e, script = m.takeEdit(turn, "")
	}
	if kind == "commit" {
		script = "git commit -qam more --allow-empty"
	}
	c := a.newShellCall(map[string]string{"explicit": script, "commit": script, "opaque": "./codemod", "check": "npm test", "read": "ls"}[kind])
	switch kind {
	case "write":
		c = a.newWriteCall(e.file)
	case "server":
		c = a.newCall("mcp__other__edit", nil)
	}
	lostEvent := m.random.IntN(8)
	m.log("%s call of turn %d, subagent %q, lost event %d", kind, turn, a.subagent, lostEvent)
	if lostEvent == 0 {
		a.newShellCall("./scan").open().close() // the person's earlier edits would count as the call's
		c.run(script).close()
	} else {
		c.open().run(script)
		m.runConcurrentEdits(kind != "opaque" && kind != "server" && kind != "commit", e.file)
		if lostEvent == 1 {
			a.sendSilent(map[bool]string{true: "Stop", false: "SubagentStop"}[a.subagent == ""], nil)
			return
		}
		c.close()
	}
	if kind == "write" {
		m.runShell(fmt.Sprintf("sed 's/%s/&;/' %s > ../formatted && cat ../formatted > %[2]s", e.newLine, e.file))
		m.runConcurrentEdits(true, e.file)
		a.runCommand("ls")
	}
	m.runConcurrentEdits(true, "")
}

func (m *model) runTurn(a *agent) {
	a.sendPrompt()
	m.turnCount++
	turn := m.turnCount
	m.log("prompt %d of %s", turn, a.session)
	if m.serverTurn == 0 && m.isOneIn(3) {
		m.serverTurn = turn
		m.log("the dev server starts")
		a.newShellCall("npm run dev").open().moveToBackground()
	}
	lateCalls := m.lateCalls
	m.lateCalls = nil
	for range 1 + m.random.IntN(3) {
		m.makeCall(a, turn)
	}
	for _, makeLateCall := range lateCalls {
		makeLateCall()
	}
	if m.isOneIn(3) {
		subagent := a.startSubagent()
		m.lateCalls = append(m.lateCalls, func() { m.makeCall(subagent, turn) })
	}
	a.sendStop()
	m.runConcurrentEdits(true, "")
}

func (m *model) isInEffect(e *edit) bool { return strings.Contains(m.readFile(e.file), e.newLine) }

// checkUndo runs `undo --turn last`, and checks that the turn's edits are gone or listed, and that all others are unchanged.
func (m *model) checkUndo(undoneTurns map[uint64]bool) {
	wasInEffect := map[*edit]bool{}
	var newestTurn uint64
	for _, e := range m.edits {
		if wasInEffect[e] = m.isInEffect(e); wasInEffect[e] && !undoneTurns[e.turn] {
			newestTurn = max(newestTurn, e.turn)
		}
	}
	serverLog := m.readFile("dev.log")
	turn, skipped, err := m.undoLastTurn()
	m.log("undo --turn last: turn %d, skipped %+v, error %v", turn, skipped, err)
	if _, isUnmatched := errors.AsType[*types.SelectorError](err); isUnmatched && newestTurn == 0 {
		return
	}
	if err != nil || turn < newestTurn {
		m.Fatalf("undo of turn %d: error = %v, expected none and a turn of at least %d", turn, err, newestTurn)
	}
	undoneTurns[turn] = true
	for _, e := range m.edits {
		isListed := slices.ContainsFunc(skipped, func(s types.Skipped) bool { return s.Path == filepath.Join(m.root, e.file) })
		if e.turn != turn && m.isInEffect(e) != wasInEffect[e] || e.turn == turn && m.isInEffect(e) && !isListed {
			m.Fatalf("after the undo of turn %d, %+v: in effect = %v, before = %v, listed = %v", turn, *e, m.isInEffect(e), wasInEffect[e], isListed)
		}
	}
	if actual := m.readFile("dev.log"); actual != serverLog && turn != m.serverTurn {
		m.Fatalf("after the undo of turn %d, dev.log has %d bytes, expected %d", turn, len(actual), len(serverLog))
	}
}

func TestUndoOfLastTurnRevertsOnlyItsWork(t *testing.T) {
	seedCount := uint64(4)
	if os.Getenv("UNDOFS_LONG") != "" {
		seedCount = 200
	}
	for seed := range seedCount {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newModel(t, seed)
			defer func() {
				if t.Failed() {
					t.Log("\n" + strings.Join(m.trace, "\n"))
					m.expectLog()
				}
			}()
			agents, undoneTurns := []*agent{m.newAgent("one"), m.newAgent("two")}, map[uint64]bool{}
			for range 7 {
				m.runTurn(agents[m.random.IntN(2)])
				if m.isOneIn(2) {
					m.checkUndo(undoneTurns)
				}
			}
		})
	}
}
