package diff

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// The search for a shortest diff is quadratic, so it runs on short ranges and
// within a budget of steps. Every match increases the budget: similar files get
// a short diff at any length, and unrelated files exhaust the budget early.
const (
	startingBudget = 200_000
	stepsPerMatch  = 32

	maxDepth      = 8    // recursion depth of anchoring between anchors
	minWindow     = 64   // items on each side, when matching without anchors
	maxWindow     = 4096 // also keeps runes below the surrogates, which go-diff would mangle
	minAlignedRun = 16   // consecutive matches that show two windows to be aligned
)

// item is a token reduced to numbers. Equal tokens have the same id.
type item struct{ id, position int32 }

// matcher finds a long common subsequence of two lists of items.
type matcher struct {
	matches []int32 // for each old position, the new position or unmatched
	scratch []int32 // by id; all zero between uses
	budget  int
}

const unmatched = -1

// run says that a[i:i+n] equals b[j:j+n].
type run struct{ i, j, n int }

// computeEdits returns the edits that turn oldTokens into newTokens.
func computeEdits(oldTokens, newTokens tokens) (edits []Edit) {
	// Most edits are local, and comparing the shared ends costs far less than hashing them.
	head, oldEnd, newEnd := 0, oldTokens.len(), newTokens.len()
	for head < min(oldEnd, newEnd) && bytes.Equal(oldTokens.at(head), newTokens.at(head)) {
		head++
	}
	for head < min(oldEnd, newEnd) && bytes.Equal(oldTokens.at(oldEnd-1), newTokens.at(newEnd-1)) {
		oldEnd--
		newEnd--
	}
	oldTokens.bounds, newTokens.bounds = oldTokens.bounds[head:oldEnd+1], newTokens.bounds[head:newEnd+1]
	i, j := 0, 0
	for position, match := range append(matchTokens(oldTokens, newTokens), int32(newTokens.len())) {
		if match == unmatched {
			continue
		}
		if i < position || j < int(match) {
			edits = append(edits, Edit{i, position, j, int(match)}.shifted(head))
		}
		i, j = position+1, int(match)+1
	}
	return edits
}

// matchTokens returns, for each old token, the position of its match among the new ones.
func matchTokens(oldTokens, newTokens tokens) []int32 {
	m := matcher{matches: slices.Repeat([]int32{unmatched}, oldTokens.len()), budget: startingBudget}
	if newTokens.len() == 0 {
		return m.matches
	}
	ids := make(map[string]int32, min(oldTokens.len(), 1<<16))
	a, b := make([]item, oldTokens.len()), make([]item, 0, newTokens.len())
	rest := string(oldTokens.slice(0, len(a))) // one copy for all keys
	for i := range a {
		token := rest[:len(oldTokens.at(i))]
		rest = rest[len(token):]
		id, found := ids[token]
		if !found {
			id = int32(len(ids))
			ids[token] = id
		}
		a[i] = item{id, int32(i)}
	}
	for j := range newTokens.len() {
		if id, found := ids[string(newTokens.at(j))]; found {
			b = append(b, item{id, int32(j)})
		}
	}
	m.scratch = make([]int32, len(ids))
	m.align(a, b, 0)
	return m.matches
}

func (m *matcher) align(a, b []item, depth int) {
	a, b = m.trim(a, b)
	a = m.keepShared(a, b)
	b = m.keepShared(b, a)
	a, b = m.trim(a, b)
	if len(a) == 0 || len(b) == 0 {
		return
	}
	if m.hasBudget(max(len(a), len(b))) {
		m.accept(a, b, m.search(a, b)...)
		return
	}
	anchors := m.findAnchors(a, b)
	if len(anchors) == 0 || depth == maxDepth {
		m.matchWindows(a, b)
		return
	}
	m.accept(a, b, anchors...)
	i, j := 0, 0
	for _, r := range append(anchors, run{i: len(a), j: len(b)}) {
		m.align(a[i:r.i], b[j:r.j], depth+1)
		i, j = r.i+r.n, r.j+r.n
	}
}

// accept records runs as matched.
func (m *matcher) accept(a, b []item, runs ...run) {
	for _, r := range runs {
		for k := range r.n {
			m.matches[a[r.i+k].position] = b[r.j+k].position
		}
		m.budget += r.n * stepsPerMatch
	}
}

// trim matches the items that a and b share at both ends, and returns the rest.
func (m *matcher) trim(a, b []item) (restA, restB []item) {
	head, tail, limit := 0, 0, min(len(a), len(b))
	for head < limit && a[head].id == b[head].id {
		head++
	}
	for head+tail < limit && a[len(a)-1-tail].id == b[len(b)-1-tail].id {
		tail++
	}
	m.accept(a, b, run{0, 0, head}, run{len(a) - tail, len(b) - tail, tail})
	return a[head : len(a)-tail], b[head : len(b)-tail]
}

// keepShared removes, in place, the items that others lacks.
func (m *matcher) keepShared(items, others []item) []item {
	for _, it := range others {
		m.scratch[it.id] = 1
	}
	defer m.clearScratch(others)
	return slices.DeleteFunc(items, func(it item) bool { return m.scratch[it.id] == 0 })
}

func (m *matcher) clearScratch(items []item) {
	for _, it := range items {
		m.scratch[it.id] = 0
	}
}

// hasBudget reports whether the budget covers a search with size items a side.
func (m *matcher) hasBudget(size int) bool {
	return size <= maxWindow && size*size <= m.budget
}

// search finds a longest common subsequence with go-diff, and deducts its cost from the budget.
func (m *matcher) search(a, b []item) []run {
	for i, it := range a {
		m.scratch[it.id] = int32(i + 1)
	}
	defer m.clearScratch(a)
	runes := make([]rune, 0, len(a)+len(b))
	for _, it := range slices.Concat(a, b) {
		runes = append(runes, m.scratch[it.id])
	}

	var runs []run
	var i, j, distance int
	differ := diffmatchpatch.DiffMatchPatch{DiffTimeout: 0} // a timeout would make results vary
	for _, d := range differ.DiffMainRunes(runes[:len(a)], runes[len(a):], false) {
		n := utf8.RuneCountInString(d.Text)
		switch d.Type {
		case diffmatchpatch.DiffEqual:
			runs = append(runs, run{i, j, n})
			i += n
			j += n
		case diffmatchpatch.DiffDelete:
			i += n
			distance += n
		case diffmatchpatch.DiffInsert:
			j += n
			distance += n
		}
	}
	m.budget -= distance*distance + 8*len(runes)
	return runs
}

// matchWindows matches long lists that have no anchors, one window at a time. It
// doubles the window while the two sides are not aligned.
func (m *matcher) matchWindows(a, b []item) {
	for size := minWindow; len(a) > 0 && len(b) > 0 && m.budget > 0; {
		i, j := min(size, len(a)), min(size, len(b))
		runs := m.search(a[:i], b[:j])
		last := len(runs) - 1
		for last >= 0 && runs[last].n < minAlignedRun {
			last--
		}
		switch {
		case i == len(a) && j == len(b):
		case last >= 0:
			// Later matches may be artifacts of the window's boundary.
			r := runs[last]
			runs = runs[:last+1]
			i, j = r.i+r.n, r.j+r.n
		case m.hasBudget(2 * size):
			size *= 2
			continue
		}
		m.accept(a, b, runs...)
		a, b = m.trim(a[i:], b[j:])
		size = minWindow
	}
}
