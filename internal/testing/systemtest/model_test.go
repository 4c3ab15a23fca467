package systemtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"undofs/internal/testing/treetest"
)

// version is what the workspace must hold after a call.
type version struct {
	call     call
	tree     treetest.Tree
	previous *version // what undo returns to
}

// model generates calls that must succeed, and predicts their effect. It works
// inside the workspace's top directories, which it never moves or deletes.
type model struct {
	*version
	random *rand.Rand
	serial int
}

func newModel(seed uint64, tree treetest.Tree) *model {
	return &model{version: &version{tree: tree}, random: rand.New(rand.NewPCG(seed, 0))}
}

// newMinimalTree is the minimal initial tree of a model.
func newMinimalTree() treetest.Tree {
	return treetest.Tree{"left": treetest.Directory, "right": treetest.Directory}
}

// change generates a call, and applies it to the model's tree.
type change func(*model) call

// generateNextVersion returns the version after one more change.
func (m *model) generateNextVersion(generate change) *version {
	m.version = &version{tree: maps.Clone(m.tree), previous: m.version}
	generated := generate(m)
	m.call = generated
	return m.version
}

func oneOf(changes ...change) change {
	return func(m *model) call { return changes[m.random.IntN(len(changes))](m) }
}

var (
	anyStep   = oneOf((*model).create, (*model).write, (*model).edit, (*model).append, (*model).move)
	anyChange = oneOf(anyStep, anyStep, anyStep, (*model).batch, (*model).createTree, (*model).copy, (*model).delete, (*model).undo)
)

// pickPath returns a path that satisfies fits, or "".
func (m *model) pickPath(fits func(path, content string) bool) string {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(m.tree)), func(path string) bool { return !fits(path, m.tree[path]) })
	if len(paths) == 0 {
		return ""
	}
	return paths[m.random.IntN(len(paths))]
}

func isPlainText(_, content string) bool {
	return content != treetest.Directory && utf8.ValidString(content) && !strings.ContainsAny(content, "\r\x00")
}

func isInnerDirectory(path, content string) bool {
	return content == treetest.Directory && strings.Contains(path, "/")
}

func isWithin(path, directory string) bool { return strings.HasPrefix(path+"/", directory+"/") }

// pickUnusedPath returns a new name in some directory that is not within avoid.
func (m *model) pickUnusedPath(avoid string) string {
	m.serial++
	directory := m.pickPath(func(path, content string) bool { return content == treetest.Directory && !isWithin(path, avoid) })
	return fmt.Sprintf("%s/n%d", directory, m.serial)
}

func (m *model) generateLines(count int) string {
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, "%016x %016x\n", m.random.Uint64(), m.random.Uint64())
	}
	return text.String()
}

// generateText is usually small, and occasionally spans many pages and chunks.
func (m *model) generateText() string {
	return m.generateLines(1 << m.random.IntN(4) << m.random.IntN(4) << m.random.IntN(8))
}

func (m *model) put(path string) call {
	m.tree[path] = m.generateText()
	return writeCall(path, m.tree[path])
}

func (m *model) create() call { return m.put(m.pickUnusedPath("")) }

func (m *model) write() call {
	if path := m.pickPath(func(_, content string) bool { return content != treetest.Directory }); path != "" {
		return m.put(path)
	}
	return m.create()
}

func (m *model) edit() call {
	path := m.pickPath(isPlainText)
	content := m.tree[path]
	lines := strings.SplitAfter(content, "\n")
	line := lines[m.random.IntN(max(len(lines)-1, 1))]
	if strings.TrimSpace(line) == "" || strings.Index(content, line) != strings.LastIndex(content, line) {
		return m.write()
	}
	replacement := m.generateLines(m.random.IntN(4))
	m.tree[path] = strings.Replace(content, line, replacement, 1)
	return editCall(path, line, replacement)
}

func (m *model) append() call {
	path, addition := m.pickPath(isPlainText), m.generateText()
	if path == "" {
		return m.create()
	}
	m.tree[path] += addition
	return appendCall(path, addition)
}

func (m *model) duplicate(from string) (to string) {
	to = m.pickUnusedPath(from)
	for path, content := range maps.Clone(m.tree) {
		if isWithin(path, from) {
			m.tree[to+path[len(from):]] = content
		}
	}
	return to
}

func (m *model) remove(subtree string) {
	maps.DeleteFunc(m.tree, func(path, _ string) bool { return isWithin(path, subtree) })
}

func (m *model) move() call {
	from := m.pickPath(func(path, _ string) bool { return strings.Contains(path, "/") })
	if directory := m.pickPath(isInnerDirectory); directory != "" && m.random.IntN(4) == 0 {
		from = directory
	} else if from == "" {
		return m.create()
	}
	to := m.duplicate(from)
	m.remove(from)
	return moveCall(from, to)
}

func (m *model) copy() call {
	const crowded = 100
	if from := m.pickPath(isInnerDirectory); from != "" && len(m.tree) < crowded {
		return copyCall(from, m.duplicate(from))
	}
	return m.delete()
}

func (m *model) delete() call {
	directory := m.pickPath(isInnerDirectory)
	if directory == "" {
		return m.createTree()
	}
	m.remove(directory)
	return deleteCall(directory)
}

// createTree makes two levels of directories with files, in one batch.
func (m *model) createTree() call {
	subtree := m.pickUnusedPath("")
	m.tree[subtree], m.tree[subtree+"/inner"] = treetest.Directory, treetest.Directory
	steps := []call{{"create_directory", args{"path": subtree + "/inner"}}}
	for _, name := range []string{"/a", "/b", "/c", "/inner/d", "/inner/e"} {
		steps = append(steps, m.put(subtree+name))
	}
	return batchCall(steps...)
}

func (m *model) batch() call {
	steps := make([]call, 2+m.random.IntN(6))
	for i := range steps {
		steps[i] = anyStep(m)
	}
	return batchCall(steps...)
}

func (m *model) undo() call {
	target := m.previous.previous
	if target == nil {
		return m.create()
	}
	m.tree, m.previous = target.tree, target.previous
	return undoCall()
}
