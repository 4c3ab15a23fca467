// Package shell determines which files a shell command may change, without executing any part of it.
//
// [Parse] follows lists, pipes, redirections, cd, nested shells, wrappers, globs and variables. The table in
// programs.go has one row for each known program. Anything else makes the command opaque, and the targets
// found in the rest of it are still returned. The package reads directories, and never writes.
package shell

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"undofs/fsops"
	"undofs/journal/types"
)

// Environment is the context in which a command starts.
type Environment struct {
	Dir, Home string
	// Variables are "NAME=value" pairs. The value of any other variable is unknown, not empty.
	Variables  []string
	PowerShell bool
}

// Limits on the work for one command. A command that exceeds one is opaque.
const (
	maxSourceSize     = 1 << 20
	maxPathLength     = 4096
	maxNestingDepth   = 32
	maxOperationCount = 200_000 // statements, expanded words and directory entries
)

// Parse analyzes source. It never fails: a syntax error makes the command opaque. A compound command has the widest
// class of its parts. The targets are sorted and unique. A target's last name is a symlink only if the link itself is changed.
func Parse(source string, environment Environment) types.CommandEffects {
	if len(source) > maxSourceSize {
		return types.CommandEffects{Class: types.OpaqueCall}
	}
	programs := indexPrograms()
	// Directories are listed only if a target depends on that, so that `wc -l $(find .)` costs nothing.
	result := analyze(source, environment, programs, false)
	if result.needsListing {
		result = analyze(source, environment, programs, true)
	}
	targets := slices.SortedFunc(maps.Values(result.targets), func(a, b types.Target) int { return cmp.Compare(a.Path, b.Path) })
	return types.CommandEffects{Class: result.class, Targets: targets, Dirs: slices.Sorted(maps.Keys(result.dirs)), RunsGit: result.runsGit}
}

func analyze(source string, environment Environment, programs map[string]*program, canList bool) *analysis {
	dir := unknown
	if filepath.IsAbs(environment.Dir) {
		dir = fsops.Canonical(filepath.Clean(environment.Dir))
	}
	shared := &analysis{
		class: types.ReadOnlyCall, targets: map[string]types.Target{}, dirs: map[string]bool{},
		programs: programs, created: map[string]access{}, functions: map[string]*syntax.Stmt{}, initialDir: dir, canList: canList,
	}
	shell := &process{analysis: shared, dir: dir, variables: newVariables(environment, dir), input: unknown}
	if environment.PowerShell {
		shell.evaluatePowerShell(source)
	} else {
		shell.evaluateSource(source)
	}
	return shared
}
