package capture_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/internal/history"
	"undofs/journal/types"
)

// model runs random commands, edits, file tools and server changes in one tree, and stores each scanned state.
type model struct {
	*fixture
	random        *rand.Rand
	versionCount  int
	open          []openCall
	scannedStates []scannedState
	trace         []string
}

type openCall struct {
	name string
	// coversTree means that its scans cover the whole tree.
	coversTree bool
}

type scannedState struct {
	at   types.Revision
	tree tree
}

func TestEveryScannedStateIsRestored(t *testing.T) {
	seeds := 25
	if os.Getenv("UNDOFS_LONG") != "" {
		seeds = 1000
	}
	if _, err := os.Stat("/dev/shm"); err == nil {
		t.Setenv("TMPDIR", "/dev/shm") // fsync is free on tmpfs
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &model{fixture: newFixture(t, tree{"a": "first", "b/a": "second", "b/b/c": "third"}), random: rand.New(rand.NewPCG(seed, 0))}
			defer m.logFailure()
			start := m.readTree()
			m.scanAll()
			for range 40 {
				m.runRandomAction()
			}
			m.scanAll()
			m.expectContiguousSteps(start)
			m.expectRestored()
		})
	}
}

func (m *model) logAction(format string, args ...any) {
	m.trace = append(m.trace, strings.ReplaceAll(fmt.Sprintf(format, args...), m.root, ""))
}

func (m *model) logFailure() {
	if m.Failed() {
		m.Logf("trace:\n%s\nlog:\n%s", strings.Join(m.trace, "\n"), strings.Join(m.formatLog(), "\n"))
	}
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *model) pickPath() string {
	path := m.root
	for range pick(m, 1, 1, 2, 2, 3) {
		path = filepath.Join(path, pick(m, "a", "b", "c"))
	}
	return path
}

func (m *model) pickContent() []byte {
	m.versionCount++
	return []byte(pick(m, "", "common\n", fmt.Sprintln("version", m.versionCount), fmt.Sprintln("version", m.versionCount)))
}

func (m *model) runRandomAction() {
	pick(m, m.edit, m.edit, m.edit, m.edit, m.edit, m.beginShell, m.beginShell, m.endRandomCall, m.endRandomCall, m.useFileTool, m.useServer, m.useServer, m.endTurn, m.crashDuringScan)()
}

// edit makes a random file system call. Errors are expected, and ignored.
func (m *model) edit() {
	path, other := m.pickPath(), m.pickPath()
	var err error
	operation := pick(m, "write", "write", "write", "remove", "rename", "rename", "mkdir", "link", "chmod")
	switch operation {
	case "write":
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		err = os.WriteFile(path, m.pickContent(), 0o644)
	case "remove":
		err = os.RemoveAll(path)
	case "rename":
		err = os.Rename(path, other)
	case "mkdir":
		err = os.MkdirAll(path, 0o755)
	case "link":
		err = os.Symlink(filepath.FromSlash("/nowhere/at/all"), path)
	case "chmod":
		err = os.Chmod(path, pick[os.FileMode](m, 0o700, 0o755))
	}
	m.logAction("%s %s (%s): %v", operation, path, other, err == nil)
}

func (m *model) saveScannedState() {
	m.scannedStates = append(m.scannedStates, scannedState{m.getRevision(), m.readTree()})
	m.logAction("  state %d, after change %d", len(m.scannedStates)-1, m.getRevision().ID)
}

func (m *model) scanAll() {
	m.endCall(m.beginCallIn("three"))
	m.saveScannedState()
}

func (m *model) beginShell() {
	capture := types.Capture{Session: pick(m, "one", "two"), Project: pick(m, m.root, m.root, m.path("b"))}
	m.logAction("begin %s in %s", capture.Session, capture.Project)
	m.open = append(m.open, openCall{m.beginCall(capture), capture.Project == m.root})
	if capture.Project == m.root {
		m.saveScannedState()
	}
}

func (m *model) endRandomCall() {
	if len(m.open) == 0 {
		return
	}
	i := m.random.IntN(len(m.open))
	call, callResult := m.open[i], types.CallResult{Background: m.random.IntN(5) == 0}
	m.open = slices.Delete(m.open, i, i+1)
	m.logAction("end %v %v", call.coversTree, callResult)
	if captured := m.endCallWithResult(call.name, callResult); call.coversTree && !captured.Unknown {
		m.saveScannedState()
	}
}

func (m *model) endTurn() {
	m.logAction("catch up, or end a turn")
	if m.random.IntN(2) == 0 {
		m.catchUp()
		return
	}
	_, err := m.journal.EndTurn(ctx, types.Agent{Session: pick(m, "one", "two")}, "", "")
	m.must(err)
}

func (m *model) useFileTool() {
	path := m.pickPath()
	if fsops.Canonical(path) != path {
		return
	}
	call := m.beginCall(types.Capture{Session: pick(m, "one", "two"), Files: []string{path}})
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	err := os.WriteFile(path, m.pickContent(), 0o644)
	m.logAction("a file tool writes %s: %v", path, err == nil)
	m.open = append(m.open, openCall{name: call})
	if m.random.IntN(4) > 0 {
		m.logAction("and ends")
		m.endCall(call)
	}
}

func (m *model) useServer() {
	path, other, content := m.pickPath(), m.pickPath(), m.pickContent()
	if fsops.Canonical(path) != path || fsops.Canonical(other) != other {
		return
	}
	operation := pick(m, "writes", "appends to", "deletes", "moves", "moves", "copies")
	err := m.commitAsServer(func(p *journal.Plan) error {
		switch operation {
		case "writes":
			return p.Write(path, content)
		case "appends to":
			return p.Append(path, func([]byte) ([]byte, error) { return []byte("more\n"), nil })
		case "deletes":
			return p.Delete(path, true)
		case "moves":
			return p.Move(path, other)
		default:
			return p.Copy(path, other)
		}
	})
	m.logAction("the server %s %s (%s): %v", operation, path, other, err == nil)
}

// crashDuringScan runs a scan whose disk calls all fail from a random one on, as if its process had been killed.
func (m *model) crashDuringScan() {
	var left atomic.Int64
	left.Store(m.random.Int64N(4))
	m.logAction("a scan dies after %d calls", left.Load())
	crashing := m.openJournal(journal.Options{Disk: fsops.Disk{Intercept: func(_, _ string, call func() error) error {
		if left.Add(-1) < 0 {
			return errors.New("killed")
		}
		return call()
	}}})
	defer crashing.Close()
	if len(m.open) > 0 {
		_, _ = crashing.EndCapture(ctx, types.Capture{Call: pick(m, m.open...).name}, types.CallResult{})
	} else {
		_, _ = crashing.BeginCapture(ctx, types.Capture{Session: "two", Call: "crashing", Project: m.root})
	}
}

// states maps each path to its state.
type states map[string]fsops.State

func buildStates(root string, described tree) states {
	all := states{root: {Kind: fsops.Directory}}
	for name, description := range described {
		_, content, _ := strings.Cut(description, " ")
		state := fsops.State{Kind: fsops.File, Content: fsops.ContentOf([]byte(content))}
		if target, isLink := strings.CutPrefix(content, treetest.Link("")); isLink {
			state = fsops.State{Kind: fsops.Symlink, Target: target}
		} else if content == directory {
			state = fsops.State{Kind: fsops.Directory}
		}
		all[filepath.Join(root, name)] = state
	}
	return all
}

// expectContiguousSteps checks that every difference is recorded exactly once: in chronological order,
// each step's Before equals the state that the earlier steps produce, and the last state is the current tree.
func (m *model) expectContiguousSteps(start tree) {
	changes := m.getChanges()
	if len(changes) == 0 {
		m.Fatal("the history is empty, expected at least one change")
	}
	var steps []*history.RecordedStep
	for _, change := range changes {
		steps = append(steps, history.StepsOf(change)...)
	}
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	now := buildStates(m.root, start)
	for _, step := range steps {
		var below []string
		for path := range now {
			if path != step.Paths()[len(step.Paths())-1] && fsops.Within(path, step.Paths()[len(step.Paths())-1]) {
				below = append(below, path)
			}
		}
		switch {
		case now[fsops.Parent(step.Path)].Kind != fsops.Directory:
			m.Fatalf("step %v has no parent directory", step.Ref)
		case step.IsMove():
			if now[step.From].Kind != step.Before.Kind || now[step.Path].Exists() {
				m.Fatalf("step %v moves a %s onto a %s", step.Ref, now[step.From].Kind, now[step.Path].Kind)
			}
			for _, path := range append(below, step.From) {
				now[fsops.Rebase(path, step.From, step.Path)] = now[path]
				delete(now, path)
			}
		case !now[step.Path].SameContent(step.Before):
			m.Fatalf("step %v: Before = %v, expected %v from the earlier steps", step.Ref, step.Before, now[step.Path])
		case step.After.Kind != fsops.Directory && len(below) > 0:
			m.Fatalf("step %v removes a directory that holds %q", step.Ref, below)
		case step.After.Exists():
			now[step.Path] = step.After
		default:
			delete(now, step.Path)
		}
	}
	if expected := buildStates(m.root, m.readTree()); !maps.EqualFunc(now, expected, fsops.State.SameContent) {
		m.Fatalf("state after all steps:\n%v\nexpected:\n%v", now, expected)
	}
}

func (m *model) expectRestored() {
	for _, i := range m.random.Perm(len(m.scannedStates)) {
		m.logAction("restore state %d", i)
		state := m.scannedStates[i]
		if i%3 == 0 {
			into := filepath.Join(m.base, fmt.Sprint("copy", i))
			_, err := m.tryRestore(types.Restore{Path: ".", At: state.at, Into: into})
			m.must(err)
			treetest.Equal(m, state.tree, treetest.ReadWithModes(m, into))
			continue
		}
		before := m.readTree()
		restored := m.restore(".", state.at)
		m.expectTree(state.tree)
		if restored.Result != nil && i%3 == 1 {
			m.undo(restored.ID)
			m.expectTree(before)
		}
	}
}
