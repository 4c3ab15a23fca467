package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
)

// This file has the rules of programs that change the paths among their operands.

// changeOperands returns a rule that changes every operand after the first skipCount.
func changeOperands(skipCount int, mode access) func(*invocation) {
	return func(c *invocation) {
		for _, operand := range c.operands[min(skipCount, len(c.operands)):] {
			c.change(operand, mode)
		}
	}
}

// changeMode skips the mode or the owner, unless that looks like a flag, as in `chmod -x a`.
func changeMode(c *invocation) {
	if c.hasFlag("-r -w -x --reference") {
		changeOperands(0, modify)(c)
	} else {
		changeOperands(1, modify)(c)
	}
}

func makeDirectories(c *invocation) {
	for _, operand := range c.operands {
		for ancestor := range fsops.Ancestors(c.resolvePath(operand)) {
			if isDirectory(ancestor, os.Stat) || !c.consumeOperations(1+len(ancestor)/16) {
				break
			}
			if c.addTarget(ancestor, modify); isUnknown(ancestor) {
				break
			}
		}
	}
}

func writeDDOutput(c *invocation) {
	for _, operand := range c.operands {
		if name, found := strings.CutPrefix(operand, "of="); found {
			c.addTarget(fsops.Rebase(name, "~", c.variables.Get("HOME").Str), overwrite)
		}
	}
}

// editInPlace is the rule of sed -i and perl -i.
func editInPlace(c *invocation) {
	files := slices.DeleteFunc(c.operands, func(operand string) bool { return operand == "" }) // BSD's `sed -i ''`
	if strings.Join(c.getFlagValues("-e -E -f --expression --file"), "") == "" {               // sed's -E has no value
		files = files[min(1, len(files)):] // the script
	}
	for _, suffix := range c.getFlagValues("-i --in-place") {
		for _, file := range files {
			c.addTarget(file, destroys)
			c.addTarget(file+suffix, destroys)
		}
	}
}

// forEachDestination calls fn with each source of cp, mv or ln, and the path that it gets.
func (c *invocation) forEachDestination(fn func(source, destination string)) {
	sources, dirs := c.operands, c.getFlagValues("-t --target-directory")
	if len(dirs) == 0 {
		if len(sources) < 2 {
			c.addTarget(unknown, 0) // a glob or a variable may supply the rest
			return
		}
		last := sources[len(sources)-1]
		sources, dirs = sources[:len(sources)-1], []string{last}
		if len(sources) == 1 && (c.hasFlag("-T --no-target-directory") || !c.willBeDirectory(c.resolvePath(last))) {
			fn(sources[0], last)
			return
		}
	}
	for _, source := range sources {
		if isUnknown(source) {
			source = unknown // its base name is unknown too
		}
		fn(source, filepath.Join(dirs[0], filepath.Base(source)))
	}
}

func copyOperands(c *invocation) { c.forEachDestination(c.copyTree) }

// copyTree adds what a copy overwrites. An existing directory is merged, so only the names that source has are affected.
func (c *invocation) copyTree(source, destination string) {
	exists := isDirectory(c.resolvePath(source), os.Stat)
	isTree := exists || c.hasFlag("-r -R -a --recursive --archive") && c.willBeDirectory(c.resolvePath(source))
	switch {
	case !isTree:
		c.change(destination, overwrite)
	case exists && isDirectory(c.resolvePath(destination), os.Stat):
		entries, _ := c.readDirectory(c.resolvePath(source))
		for _, entry := range entries {
			c.copyTree(filepath.Join(source, entry.Name()), filepath.Join(destination, entry.Name()))
		}
	default:
		c.addTarget(destination, modify|recursive)
	}
}

func moveOperands(c *invocation) {
	c.forEachDestination(func(source, destination string) {
		c.addTarget(strings.TrimRight(source, "/"), recursive)
		if _, err := os.Lstat(c.resolvePath(destination)); err == nil {
			c.change(destination, destroys)
		} else {
			c.addTarget(destination, recursive)
		}
	})
}

func linkOperands(c *invocation) {
	if len(c.operands) == 1 {
		c.operands = append(c.operands, ".")
	}
	if c.hasFlag("-n --no-dereference") && !isDirectory(c.resolvePath(c.operands[len(c.operands)-1]), os.Lstat) {
		c.flags = append(c.flags, flag{name: "-T"})
	}
	var mode access
	if c.hasFlag("-f --force") {
		mode = destroys
	}
	c.forEachDestination(func(_, destination string) { c.addTarget(destination, mode) })
}

// synchronizeOperands is the rule of rsync. An operand with a colon is on another host.
func synchronizeOperands(c *invocation) {
	if len(c.operands) < 2 || strings.Contains(c.operands[len(c.operands)-1], ":") {
		return
	}
	deletes := slices.ContainsFunc(c.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--del") })
	c.flags = nil // rsync's -t, -T and -n differ from cp's
	for index, source := range c.operands[:len(c.operands)-1] {
		if strings.HasSuffix(source, "/") {
			c.operands[index] += "."
		}
	}
	c.forEachDestination(func(source, destination string) {
		if deletes {
			c.addTarget(destination, overwrite|recursive)
		} else {
			c.copyTree(source, destination)
		}
	})
}

// writeArchive is the rule of tar. What it extracts is not known.
func writeArchive(c *invocation) {
	if len(c.flags) == 0 && len(c.operands) > 1 && strings.Contains(c.operands[0], "c") && strings.HasSuffix(c.operands[0], "f") {
		c.addTarget(c.operands[1], overwrite)
	} else if archives := c.getFlagValues("-f --file"); c.hasFlag("-c --create") && len(archives) > 0 && archives[0] != "-" {
		c.addTarget(archives[0], overwrite)
	}
}

// cleanIgnored is the rule of git clean. With -x or -X it deletes ignored files, which a scan may have skipped.
func cleanIgnored(c *invocation) {
	if !c.hasFlag("-x -X") {
		return
	}
	if len(c.operands) == 0 {
		c.operands = []string{"."}
	}
	excluded := append(c.getFlagValues("-e --exclude"), ".git")
	for _, operand := range c.operands {
		entries, _ := c.readDirectory(c.resolvePath(operand))
		if len(entries) == 0 && operand != "." {
			c.addTarget(operand, destroys)
		}
		for _, entry := range entries {
			isExcluded := func(pattern string) bool { return matchName(strings.Trim(pattern, "/"), entry.Name()) }
			if !slices.ContainsFunc(excluded, isExcluded) {
				c.change(filepath.Join(operand, entry.Name()), destroys)
			}
		}
	}
}
