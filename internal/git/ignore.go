package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

	"undofs/fsops"
	"undofs/internal/vcs"
)

const ignoreFileName = ".gitignore"

// Ignores applies git's ignore rules. It reads each directory's rules once, so it
// serves one walk or one change. It is safe for concurrent use.
type Ignores struct {
	// IsVisible, if set before the first query, disregards the hidden exclude files that a repository
	// names. Otherwise anyone who can edit its configuration could probe the lines of any file.
	IsVisible   func(path string) bool
	baseDir     string
	directories sync.Map // of *rules, by path
	repos       sync.Map // of *Repo, by root
}

// NewIgnores returns the current rules. In a repository they start at its root. Outside
// one, the .gitignore files at and below baseDir apply, or all of them if baseDir is empty.
func NewIgnores(baseDir string) *Ignores { return &Ignores{baseDir: baseDir} }

// StartAt drops the rules inherited by dir if they ignore dir itself, since a walk that
// starts there is meant to see its contents. Call it before the first query below dir.
func (ig *Ignores) StartAt(dir string) {
	if r := ig.rulesFor(dir); dir != r.base && r.match(dir, fsops.Directory) {
		ig.directories.Store(dir, newRules(dir, r.tree, []string{dir}))
	}
}

// List is a List for [fsops.Walk] that calls [Ignores.AddListing].
func (ig *Ignores) List(dir *fsops.Dir, path string) ([]fsops.Entry, error) {
	entries, err := dir.List()
	if err == nil {
		ig.AddListing(path, entries)
	}
	return entries, err
}

// AddListing supplies the sorted entries of dir, which saves a stat for .git and .gitignore.
func (ig *Ignores) AddListing(dir string, entries []fsops.Entry) {
	ig.load(dir, func(name string) bool {
		_, found := slices.BinarySearchFunc(entries, name, func(entry fsops.Entry, name string) int { return strings.Compare(entry.Name, name) })
		return found
	})
}

// Ignored reports whether git ignores path, which need not exist. A directory that holds a tracked file is not ignored.
func (ig *Ignores) Ignored(path string, kind fsops.Kind) bool {
	return ig.Matches(path, kind) && !ig.Tracked(path)
}

// Matches reports whether the rules name path or a directory above it, tracked or not.
func (ig *Ignores) Matches(path string, kind fsops.Kind) bool {
	return ig.rulesFor(fsops.Parent(path)).match(path, kind)
}

// Tracked reports whether git tracks path or, if that is a directory, anything in it.
func (ig *Ignores) Tracked(path string) bool {
	tree := ig.rulesFor(fsops.Parent(path)).tree
	return tree != nil && tree.index().Tracks(fsops.Relative(path, tree.Root))
}

// Repo returns the innermost work tree that holds the directory dir, or nil.
func (ig *Ignores) Repo(dir string) *Repo {
	if tree := ig.rulesFor(dir).tree; tree != nil {
		return tree.Repo
	}
	return nil
}

// Repos returns the work trees visited so far, sorted by root.
func (ig *Ignores) Repos() (repos []*Repo) {
	for _, repo := range ig.repos.Range {
		repos = append(repos, repo.(*Repo))
	}
	slices.SortFunc(repos, func(a, b *Repo) int { return strings.Compare(a.Root, b.Root) })
	return repos
}

func (ig *Ignores) rulesFor(dir string) *rules {
	return ig.load(dir, func(name string) bool { return exists(fsops.Join(dir, name)) })
}

// load returns the rules for the entries of dir. has says whether dir holds a name.
func (ig *Ignores) load(dir string, has func(name string) bool) *rules {
	if known, found := ig.directories.Load(dir); found {
		return known.(*rules)
	}
	r := ig.inheritRules(dir, has)
	counts := r.tree != nil || ig.baseDir == "" || fsops.Within(dir, ig.baseDir)
	if counts && has(ignoreFileName) {
		r = newRules(r.base, r.tree, append(slices.Clip(r.ruleDirs), dir))
	}
	ig.directories.Store(dir, r)
	return r
}

func (ig *Ignores) inheritRules(dir string, has func(name string) bool) *rules {
	if has(vcs.GitName) {
		if repo := Open(dir); repo != nil {
			ig.repos.Store(dir, repo)
			return newRules(dir, &workTree{repo, sync.OnceValue(repo.Index), sync.OnceValue(repo.config), ig.IsVisible}, nil)
		}
	}
	if dir == fsops.Parent(dir) {
		return newRules(dir, nil, nil)
	}
	return ig.rulesFor(fsops.Parent(dir))
}

// workTree is a repository whose files are read at most once, and only if needed.
type workTree struct {
	*Repo
	index     func() *Index
	config    func() config
	isVisible func(path string) bool // nil if every path is visible
}

// listExcludeFiles returns the file that core.excludesFile names, and info/exclude. It omits those that the repository points at hidden files.
func (t *workTree) listExcludeFiles() []string {
	isHidden := func(path string) bool { return t.isVisible != nil && !t.isVisible(path) }
	global, own := resolvePath(t.Root, t.config().excludesFile), fsops.Canonical(t.commonPath("info/exclude"))
	if isHidden(global) {
		global = resolvePath(t.Root, t.config().userExcludesFile)
	}
	if isHidden(own) && !strings.HasSuffix(filepath.ToSlash(own), "/info/exclude") {
		return []string{global}
	}
	return []string{global, own}
}

// rules are all that apply in one directory. Directories without a .gitignore share their parent's.
type rules struct {
	base     string    // what the patterns are relative to
	tree     *workTree // nil outside a repository
	ruleDirs []string  // the directories with a .gitignore, outermost first
	matcher  func() *gitignore.Matcher
}

func newRules(base string, tree *workTree, ruleDirs []string) *rules {
	r := &rules{base: base, tree: tree, ruleDirs: ruleDirs}
	r.matcher = sync.OnceValue(r.load)
	return r
}

func (r *rules) match(path string, kind fsops.Kind) bool {
	if r.tree == nil && len(r.ruleDirs) == 0 {
		return false
	}
	return r.matcher().MatchPath(r.fold(fsops.Relative(path, r.base)), kind == fsops.Directory)
}

func (r *rules) ignoresCase() bool { return r.tree != nil && r.tree.config().ignoreCase }

func (r *rules) fold(text string) string {
	if r.ignoresCase() {
		return strings.ToLower(text)
	}
	return text
}

func (r *rules) load() *gitignore.Matcher {
	var paths, dirs []string // each file of patterns in increasing precedence, and the directory that they are relative to
	if r.tree != nil && r.base == r.tree.Root {
		paths = r.tree.listExcludeFiles()
		dirs = make([]string, len(paths))
	}
	for _, dir := range r.ruleDirs {
		paths = append(paths, fsops.Join(dir, ignoreFileName))
		dirs = append(dirs, r.fold(fsops.Relative(dir, r.base)))
	}
	return getCached(fmt.Sprint(r.base, r.ignoresCase()), paths, func() *gitignore.Matcher {
		matcher := gitignore.New("")
		for i, path := range paths {
			data, _ := fsops.ReadFile(path, maxTextFile) // like git, this follows no symlink to a .gitignore
			matcher.AddPatterns([]byte(r.fold(string(data))), dirs[i])
		}
		return matcher
	})
}
