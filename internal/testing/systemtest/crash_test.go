package systemtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

// workload is the operation that a crash interrupts.
type workload struct {
	name   string
	change change // nil for prune
	calls  int    // sent without waiting
}

var workloads = []workload{
	{"create", (*model).create, 1},
	{"write", (*model).write, 1},
	{"edit", (*model).edit, 1},
	{"append", (*model).append, 1},
	{"move", (*model).move, 1},
	{"copy", (*model).copy, 1},
	{"delete", (*model).delete, 1},
	{"batch", (*model).batch, 1},
	{"undo", (*model).undo, 1},
	{"pipeline", anyChange, 8},
	{"prune", nil, 0},
}

// crashStats counts crashes by their effect.
type crashStats struct {
	crashes          int
	midCommit        int // staged files, a partially applied change, or a change without a response
	partiallyApplied int // a tree that was neither before nor after
	inRecovery       int // the process that recovers was killed as well
	acknowledged     int
	midCommitKinds   map[string]int
}

func (c crashStats) String() string {
	return fmt.Sprintf("%d crashes after %d acknowledged changes; %d in mid-commit %v, of which %d left a partially applied change; %d more kills at the start of recovery",
		c.crashes, c.acknowledged, c.midCommit, c.midCommitKinds, c.partiallyApplied, c.inRecovery)
}

// crashRunner crashes one workspace repeatedly.
type crashRunner struct {
	*workspace
	*model
	*crashStats
	afterCrash func() // runs between the kill and the recovery
	recorded   int    // changes in the history
	// Undoing all changes after the base must restore its tree.
	baseID   uint64
	baseTree treetest.Tree
}

// crashRepeatedly crashes each workload once in each of several workspaces, which prepare creates.
func crashRepeatedly(t *testing.T, workspaceCount int, prepare func(*testing.T) (p *workspace, afterCrash func())) {
	counts := crashStats{midCommitKinds: map[string]int{}}
	for seed := range workspaceCount {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			p, afterCrash := prepare(t)
			c := &crashRunner{workspace: p, model: newModel(uint64(seed), p.readTree()), crashStats: &counts, afterCrash: afterCrash}
			c.baseTree = c.tree
			for _, i := range c.random.Perm(len(workloads)) {
				c.crash(workloads[i])
			}
			c.undoToBase()
		})
	}
	t.Log(counts)
}

func (c *crashRunner) crash(v workload) {
	s := c.serve()
	var versions []*version
	do := func(change change) time.Duration {
		versions = append(versions, c.generateNextVersion(change))
		start := time.Now()
		s.mustCall(c.call)
		return time.Since(start)
	}
	do((*model).createTree)
	do(anyChange)
	if v.change == nil {
		s.stop()
		c.crashPrune(versions)
		return
	}
	// A run without a crash measures the workload's duration on this machine.
	typicalDuration := do(v.change) * time.Duration(1+v.calls/2)
	do(oneOf((*model).createTree, anyStep))
	acknowledged := len(versions)
	for range v.calls {
		versions = append(versions, c.generateNextVersion(v.change))
	}
	for _, version := range versions[acknowledged:] {
		c.must(s.send(version.call))
	}
	sleepRandomly(typicalDuration)
	s.kill()
	acknowledged += c.readLastResponses(s, v.calls, acknowledged)
	s.stop()
	c.recover(v.name, versions, acknowledged, false)
}

// sleepRandomly spins for a random part of limit, since sleeping is coarser than a commit.
func sleepRandomly(limit time.Duration) {
	for end := time.Now().Add(rand.N(limit)); time.Now().Before(end); {
		continue
	}
}

// readLastResponses returns how many of the calls in flight a killed server had acknowledged.
func (c *crashRunner) readLastResponses(s *server, inFlight, earlier int) (acknowledged int) {
	for range inFlight {
		message, err := s.Receive()
		if err != nil {
			break
		}
		if reply, _ := message.Reply(); reply.IsError {
			c.Fatalf("a call failed: %s", reply.Text)
		}
		// Responses may arrive out of order. Request ids count from the handshake.
		id, err := strconv.Atoi(string(message.ID))
		c.must(err)
		acknowledged = max(acknowledged, id-1-earlier)
	}
	return acknowledged
}

func (c *crashRunner) crashPrune(versions []*version) {
	start := time.Now()
	c.run("prune", "--yes", "--older-than", "1h")
	typicalDuration := time.Since(start)
	dropAll := c.random.IntN(3) == 0
	prune := c.newCommand("prune", "--yes", "--older-than", map[bool]string{false: "1h", true: "0s"}[dropAll])
	c.must(prune.Start())
	sleepRandomly(typicalDuration)
	_ = prune.Process.Kill()
	_ = prune.Wait()
	hasTempDatabase := slices.ContainsFunc(slices.Collect(maps.Keys(treetest.Read(c, c.state))), func(name string) bool { return name[0] == '.' })
	lastID := c.recover("prune", versions, len(versions), hasTempDatabase)
	if dropAll {
		c.baseID, c.baseTree, c.previous = lastID, c.tree, nil
	}
}

// recover checks that the history has the acknowledged changes and possibly some later ones, in order,
// and that the tree is exactly their result.
func (c *crashRunner) recover(kind string, versions []*version, acknowledged int, midCommit bool) (lastID uint64) {
	c.Helper()
	c.afterCrash()
	found := c.readTree()
	entries := len(found)
	maps.DeleteFunc(found, func(path, _ string) bool { return strings.Contains(path, ".undofs-") })
	isPartiallyApplied := !slices.ContainsFunc(versions, func(v *version) bool { return maps.Equal(v.tree, found) })
	midCommit = midCommit || isPartiallyApplied || len(found) < entries
	if midCommit && rand.N(2) == 0 {
		s := c.serve()
		sleepRandomly(time.Millisecond)
		s.kill()
		s.stop()
		c.afterCrash()
		c.inRecovery++
	}

	history := c.readHistory()
	committedCount := len(history) - c.recorded
	if committedCount < acknowledged || committedCount > len(versions) {
		c.Fatalf("%s: %d calls were sent and %d acknowledged, but the history has %d: %+v", kind, len(versions), acknowledged, committedCount, history[min(c.recorded, len(history)):])
	}
	for i, change := range history[c.recorded:] {
		if change.Tool != versions[i].call.tool {
			c.Fatalf("%s: change %d is %s, but the call was %s", kind, change.ID, change.Tool, versions[i].call.tool)
		}
	}
	c.version, c.recorded = versions[committedCount-1], len(history)
	if !maps.Equal(c.tree, c.readTree()) {
		c.Logf("%s: of %d calls, %d were acknowledged and %d committed", kind, len(versions), acknowledged, committedCount)
		treetest.Equal(c, c.tree, c.readTree())
	}
	c.run("verify")

	c.crashes++
	c.acknowledged += acknowledged
	if midCommit || committedCount > acknowledged {
		c.midCommit++
		c.midCommitKinds[kind]++
	}
	if isPartiallyApplied {
		c.partiallyApplied++
	}
	return history[len(history)-1].ID
}

func (c *crashRunner) undoToBase() {
	s := c.serve()
	s.mustCall(c.generateNextVersion((*model).create).call)
	all := call{"undo", args{"session": "current"}}
	if c.baseID != 0 {
		all.args["to"] = c.baseID
	}
	if reply := s.tryCall(all); reply.IsError || !maps.Equal(c.baseTree, c.readTree()) {
		c.Errorf("undo did not restore the base tree: %.500s", reply.Text)
		c.Log(c.run("log", "--limit", "0"))
		treetest.Equal(c, c.baseTree, c.readTree())
	}
}

func TestKill(t *testing.T) {
	crashRepeatedly(t, chooseSize(4, 100), func(t *testing.T) (*workspace, func()) { return newWorkspace(t, newMinimalTree()), func() {} })
}
