package review

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"undofs/internal/diff"
	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

// The model is a set of files that consist of slots with equal surroundings. An edit replaces the lines of one slot,
// with text that other slots and undone edits have too, so that neither text nor position identifies a hunk.

type modelEdit struct {
	turn   int
	change uint64 // 0 until it is recorded
	value  string
	isKept bool
}

type modelSlot struct {
	initial string
	edits   []*modelEdit // those that are not undone, oldest first
}

func (s *modelSlot) getValue() string {
	if len(s.edits) == 0 {
		return s.initial
	}
	return s.edits[len(s.edits)-1].value
}

type modelFile struct {
	name  string
	slots []*modelSlot
}

type model struct {
	*fixture
	random     *rand.Rand
	files      []*modelFile
	selections []string // index 0 is the session, and the others are its turns
	log        []string
}

var slotValues = []string{"", "x\n", "y\n", "z1\nz2\n", "w1\nw2\nw3\n", "v\n"}

func (m *model) buildTree() treetest.Tree {
	tree := treetest.Tree{}
	for i, file := range m.files {
		for j, slot := range file.slots {
			tree[file.name] += fmt.Sprintf("a%[2]d\nb%[2]d\nc%[2]d\nslot %[1]d %[2]d\n{\n%[3]s}\n", i, j, slot.getValue())
		}
	}
	return tree
}

func (m *model) runEdits() {
	turn := len(m.selections)
	m.runTurn(fmt.Sprint("turn ", turn), nil)
	for range 1 + m.random.IntN(2) {
		for range 1 + m.random.IntN(3) {
			file := m.files[m.random.IntN(len(m.files))]
			slot, value := file.slots[m.random.IntN(len(file.slots))], slotValues[m.random.IntN(len(slotValues))]
			isTaken := func(e *modelEdit) bool { return e.value == value || e.change == 0 }
			if value != slot.initial && !slices.ContainsFunc(slot.edits, isTaken) {
				m.log = append(m.log, fmt.Sprintf("  %s slot %d: %q to %q", file.name, slices.Index(file.slots, slot), slot.getValue(), value))
				slot.edits = append(slot.edits, &modelEdit{turn: turn, value: value})
			}
		}
		m.runCall(func() { m.writeFiles(m.buildTree()) })
		newest, err := m.journal.History(m.t.Context(), types.Query{Scope: m.server.scope, Limit: 1})
		m.must(err)
		m.forEachEdit(func(e *modelEdit) { e.change = cmp.Or(e.change, newest[0].ID) })
	}
	listed, err := m.server.getOutline(m.t.Context(), url.Values{})
	m.must(err)
	if len(listed.Sessions) > 0 && len(listed.Sessions[0].Turns) == turn {
		m.selections = append(m.selections, listed.Sessions[0].Turns[0].Selection)
	}
}

func (m *model) forEachEdit(visit func(*modelEdit)) {
	for _, file := range m.files {
		for _, slot := range file.slots {
			for _, edit := range slot.edits {
				visit(edit)
			}
		}
	}
}

// shownHunk is a hunk on the page, with the edits that it should stand for.
type shownHunk struct {
	target target
	slot   *modelSlot
	edits  []*modelEdit
}

func (m *model) findSlot(item partItem, hunk types.ReviewHunk) *modelSlot {
	cached, _ := m.server.parts.Get(item.View)
	var fileIndex, slotIndex int
	_, err := fmt.Sscanf(strings.Split(string(cached.patch.New), "\n")[hunk.NewStart-2], "slot %d %d", &fileIndex, &slotIndex)
	m.must(err)
	return m.files[fileIndex].slots[slotIndex]
}

// readView checks that a selection shows one hunk, in the expected state, for each slot that it edited.
func (m *model) readView(turn int) (whole target, hunks []shownHunk) {
	selection := m.selections[turn]
	set, err := m.server.getChangeset(m.t.Context(), url.Values{"selection": {selection}})
	m.must(err)
	isInView := func(e *modelEdit) bool { return turn == 0 || e.turn == turn }
	isShown := map[*modelEdit]bool{}
	for _, file := range set.Files {
		response, err := m.server.getFileDiff(m.t.Context(), url.Values{"selection": {selection}, "file": {file.ID}, "version": {file.Version}})
		m.must(err)
		isPending := false
		lastPart := map[*modelSlot]int{}
		for index, item := range response.Parts {
			for _, hunk := range item.Hunks {
				lastPart[m.findSlot(item, hunk)] = index
			}
		}
		for index, item := range response.Parts {
			cached, _ := m.server.parts.Get(item.View)
			for _, hunk := range item.Hunks {
				shown := shownHunk{
					target: target{Selection: selection, File: file.ID, Hunk: hunk.ID, Version: file.Version, Disk: file.Disk},
					slot:   m.findSlot(item, hunk),
				}
				states := map[bool]bool{}
				for _, edit := range shown.slot.edits {
					// A file has several patches where an undo in between keeps its changes from being merged.
					if isInView(edit) && !isShown[edit] && (edit.change <= cached.patch.LastStep.Change || index == lastPart[shown.slot]) {
						shown.edits, states[edit.isKept], isShown[edit] = append(shown.edits, edit), true, true
					}
				}
				expected := map[[2]bool]types.ReviewState{
					{true, false}: types.StateKept, {false, true}: types.StateNew,
					{true, true}: types.StatePartlyKept, {false, false}: types.StateUndone,
				}[[2]bool{states[true], states[false]}]
				if hunk.State != expected {
					m.t.Fatalf("view %d: actual hunk %+v, expected state %q\n%s", turn, hunk, expected,
						diff.Unified(file.Name, cached.patch.Old, cached.patch.New))
				}
				isPending = isPending || expected.IsPending()
				if expected != types.StateUndone {
					hunks = append(hunks, shown)
				}
			}
		}
		if file.State.IsPending() != isPending {
			m.t.Fatalf("view %d, file %s: actual state %q, expected pending = %t", turn, file.Name, file.State, isPending)
		}
	}
	m.forEachEdit(func(e *modelEdit) {
		if isInView(e) && !isShown[e] {
			m.t.Fatalf("view %d does not show the edit %+v", turn, e)
		}
	})
	return target{Selection: selection, Version: set.Version}, hunks
}

func (m *model) runOperation() {
	turn := m.random.IntN(len(m.selections))
	whole, hunks := m.readView(turn)
	operation := m.random.IntN(10)
	if len(hunks) == 0 || operation < 3 {
		m.log = append(m.log, fmt.Sprint("turn ", len(m.selections)))
		m.runEdits()
		return
	}
	selectedHunk := hunks[m.random.IntN(len(hunks))]
	m.log = append(m.log, fmt.Sprintf("operation %d in view %d on %s", operation, turn, selectedHunk.target.Hunk))
	request := keepRequest{target: selectedHunk.target, Kept: m.random.IntN(4) > 0}
	switch operation {
	case 3:
		m.startServer(m.dir)
		return
	case 4, 5:
		if last := selectedHunk.slot.edits[len(selectedHunk.slot.edits)-1]; slices.Contains(selectedHunk.edits, last) { // otherwise it is a conflict
			m.applyUndo(undoRequest{target: selectedHunk.target})
			selectedHunk.slot.edits = slices.DeleteFunc(selectedHunk.slot.edits, func(e *modelEdit) bool { return slices.Contains(selectedHunk.edits, e) })
		}
		return
	case 6:
		request.Hunk = ""
		if turn > 0 && m.random.IntN(2) == 0 {
			request.target = whole
		}
	}
	_, err := m.server.keep(m.t.Context(), request)
	m.must(err)
	for _, hunk := range hunks {
		if request.File == "" || hunk.target.File == request.File && (request.Hunk == "" || hunk.target.Hunk == request.Hunk) {
			for _, edit := range hunk.edits {
				edit.isKept = request.Kept
			}
		}
	}
}

func (m *model) checkAllViews() {
	m.assertTree(m.buildTree())
	for turn := range m.selections {
		m.readView(turn)
	}
}

// undoUnkept leaves each slot at its newest kept edit. The earlier ones stay, since that edit replaced their lines.
func (m *model) undoUnkept() {
	whole, _ := m.readView(0)
	before := m.buildTree()
	for _, file := range m.files {
		for _, slot := range file.slots {
			for len(slot.edits) > 0 && !slot.edits[len(slot.edits)-1].isKept {
				slot.edits = slot.edits[:len(slot.edits)-1]
			}
		}
	}
	if fmt.Sprint(before) != fmt.Sprint(m.buildTree()) {
		m.log = append(m.log, "undo what is not kept")
		m.applyUndo(undoRequest{target: whole, SpareKept: true})
	}
}

func TestDecisionsAgainstAModel(t *testing.T) {
	seedCount := uint64(6)
	if os.Getenv("UNDOFS_LONG") != "" {
		seedCount = 100
	}
	for seed := range seedCount {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{fixture: newFixture(t, nil), random: rand.New(rand.NewPCG(seed, 0))}
			for _, name := range []string{"a", "b"} {
				m.files = append(m.files, &modelFile{name, []*modelSlot{{initial: "old\n"}, {initial: "old\n"}, {}, {initial: "old\n"}}})
			}
			defer func() { t.Log(strings.Join(m.log, "\n")) }()
			m.writeFiles(m.buildTree())
			m.startServer(m.dir)
			m.selections = []string{types.GroupKey{Session: m.agent.Session}.Encode()}
			for range 20 {
				m.runOperation()
				m.checkAllViews()
			}
			m.undoUnkept()
			m.checkAllViews()
		})
	}
}
