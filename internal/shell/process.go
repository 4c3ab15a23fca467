package shell

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"undofs/fsops"
	"undofs/journal/types"
)

// unknown stands for text whose value is known only at run time. It is a Unicode noncharacter.
const unknown = "\uffff"

func isUnknown(text string) bool { return strings.Contains(text, unknown) }

// analysis is the state that all processes of one command share.
type analysis struct {
	// The parts of the result.
	class   types.CallClass
	targets map[string]types.Target
	dirs    map[string]bool
	runsGit bool

	programs       map[string]*program
	created        map[string]access // the targets that may become directories
	functions      map[string]*syntax.Stmt
	initialDir     string
	operationCount int
	depth          int
	canList        bool
	needsListing   bool
}

// process is the state of one shell or subshell.
type process struct {
	*analysis
	dir       string
	variables variables
	// input and output are the standard streams of the current statement, as far as they are known.
	input, output string
	// failed reports that the last statement is certain to fail.
	failed bool
}

// runSubshell calls fn with a copy of the process, and returns the copy's output.
func (p *process) runSubshell(fn func(child *process)) string {
	if !p.consumeOperations(len(p.variables) / 16) {
		return unknown
	}
	child := &process{analysis: p.analysis, dir: p.dir, variables: maps.Clone(p.variables), input: p.input}
	fn(child)
	return child.output
}

func (p *process) writeOutput(text string) {
	if p.output += text; len(p.output) > maxSourceSize {
		p.output = unknown
	}
}

// consumeOperations reports whether count more operations fit within maxOperationCount.
func (p *process) consumeOperations(count int) bool {
	if p.operationCount += count; p.operationCount > maxOperationCount {
		p.markOpaque()
		return false
	}
	return true
}

// widenClass records that a check or an opaque program runs in the current directory. A wider class has a lower number.
func (p *process) widenClass(class types.CallClass) {
	p.class = min(p.class, class)
	if p.dir != p.initialDir && !isUnknown(p.dir) {
		p.dirs[p.dir] = true
	}
}

func (p *process) markOpaque() { p.widenClass(types.OpaqueCall) }

// resolvePath makes name absolute. The result is unknown if name is, or if it is relative to an unknown directory.
func (p *process) resolvePath(name string) string {
	if isUnknown(name) || len(name) > maxPathLength || !filepath.IsAbs(name) && (isUnknown(p.dir) || len(p.dir) > maxPathLength) {
		return unknown
	}
	return fsops.MakeAbsolute(p.dir, name)
}

// access says how a program changes a path.
type access uint8

const (
	destroys access = 1 << iota
	recursive
	followsSymlink

	modify    = followsSymlink
	overwrite = destroys | followsSymlink
)

// addTarget records that the command changes the path called name.
func (p *process) addTarget(name string, mode access) {
	path := p.resolvePath(name)
	switch {
	case name == "" || strings.HasPrefix(filepath.ToSlash(name), "/dev/") && !strings.HasPrefix(name, "/dev/shm/"):
		return
	case isUnknown(path):
		p.needsListing = true
		p.markOpaque()
		return
	case mode&followsSymlink != 0 || strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/."):
		path = fsops.Canonical(path)
	default:
		path = filepath.Join(fsops.Canonical(filepath.Dir(path)), filepath.Base(path))
	}
	p.needsListing = p.needsListing || strings.ContainsAny(name, "*?[")
	if mode&recursive == 0 && isDirectory(path, os.Lstat) {
		mode &^= destroys // without recursion, a program can remove only an empty directory
	}
	if mode&destroys == 0 {
		p.created[path] |= mode
	}
	previous := p.targets[path]
	p.targets[path] = types.Target{
		Path: path, Destroys: previous.Destroys || mode&destroys != 0, Recursive: previous.Recursive || mode&recursive != 0,
	}
	p.class = min(p.class, types.ExplicitCall)
}

func isDirectory(path string, stat func(string) (fs.FileInfo, error)) bool {
	info, err := stat(path)
	return err == nil && info.IsDir()
}

// willBeDirectory reports whether path is a directory now, or an earlier part of the command writes it.
func (p *process) willBeDirectory(path string) bool {
	if isDirectory(path, os.Stat) {
		return true
	}
	for ancestor := range fsops.Ancestors(fsops.Canonical(path)) {
		if mode, found := p.created[ancestor]; found && (mode&recursive != 0 || ancestor == path) {
			_, err := os.Lstat(path)
			return err != nil
		}
	}
	return false
}

// changeDirectory follows cd. If the directory cannot exist, the shell stays where it is, as the real one would.
func (p *process) changeDirectory(name string) {
	path := p.resolvePath(name)
	switch {
	case isUnknown(path):
	case p.class >= types.ExplicitCall && !p.willBeDirectory(path):
		p.failed, p.needsListing = true, p.needsListing || strings.ContainsAny(name, "*?[")
		return
	default:
		path = fsops.Canonical(path)
	}
	p.variables.setString("OLDPWD", p.dir)
	p.variables.setString("PWD", path)
	p.dir = path
}

// readDirectory lists path, within the operation limit.
func (p *process) readDirectory(path string) ([]fs.DirEntry, error) {
	if p.needsListing = true; !p.canList || !isDirectory(path, os.Stat) || !p.consumeOperations(1) {
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	p.consumeOperations(len(entries))
	return entries, err
}
