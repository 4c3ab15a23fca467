package shell

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// This file has the rules of programs that change the shell's state, produce known output or run other programs.

func changeDirectory(c *invocation) {
	name := append(c.operands, c.variables.Get("HOME").Str)[0]
	if name == "-" {
		name = c.variables.Get("OLDPWD").Str
	}
	c.changeDirectory(name)
}

func readVariables(c *invocation) {
	forgetVariables(c)
	if line, _, _ := strings.Cut(c.input, "\n"); len(c.operands) == 1 {
		c.variables.setString(c.operands[0], line)
	}
}

func forgetVariables(c *invocation) {
	for _, name := range c.operands {
		delete(c.variables, name)
	}
}

func printOperands(c *invocation) { c.writeOutput(strings.Join(c.operands, " ") + "\n") }

// listOperands writes the output of a plain ls.
func listOperands(c *invocation) {
	if !c.canList || slices.ContainsFunc(c.flags, func(f flag) bool { return !containsWord("-1 -d", f.name) }) {
		c.writeOutput(unknown + "\n")
		return
	}
	if len(c.operands) == 0 {
		c.operands = []string{"."}
	}
	for _, operand := range c.operands {
		if c.hasFlag("-d") || !isDirectory(c.resolvePath(operand), os.Stat) {
			c.writeOutput(operand + "\n")
			continue
		}
		entries, _ := c.readDirectory(c.resolvePath(operand))
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				c.writeOutput(entry.Name() + "\n")
			}
		}
	}
}

// sourceScript treats a virtual environment's activation script as read-only.
func sourceScript(c *invocation) {
	if len(c.operands) != 1 || !strings.HasSuffix(c.operands[0], "/bin/activate") {
		c.markOpaque()
	}
}

// runOperands returns a wrapper's rule: the operands after the first skipCount, and after any assignments, are a command.
func runOperands(skipCount int) func(*invocation) {
	return func(c *invocation) {
		words := c.operands[min(skipCount, len(c.operands)):]
		for len(words) > 0 && strings.Contains(words[0], "=") {
			words = words[1:]
		}
		c.runProgram(words)
	}
}

func runShell(c *invocation) {
	c.writeOutput(c.runSubshell(func(child *process) {
		switch {
		case len(c.operands) == 0:
			child.input = unknown
			child.evaluateSource(c.input)
		case c.hasFlag("-c"):
			if len(c.operands) > 1 {
				child.variables.setString("0", c.operands[1])
				child.variables.setParameters(c.operands[2:])
			}
			child.evaluateSource(c.operands[0])
		default:
			child.markOpaque()
		}
	}))
}

func runPowerShell(c *invocation) {
	c.markOpaque()
	c.runSubshell(func(child *process) { child.evaluatePowerShell(strings.Join(c.operands, " ")) })
}

func runXargs(c *invocation) {
	placeholders := c.getFlagValues("-I")
	items := strings.Fields(c.input)
	if c.hasFlag("-0 --null -I -d") { // find's output has one path on each line, also with -print0
		items = strings.FieldsFunc(c.input, func(r rune) bool { return r == '\n' })
	}
	if len(placeholders) == 0 {
		c.runProgram(slices.Concat(c.operands, items))
		return
	}
	for _, item := range items {
		c.runWithPlaceholder(c.operands, cmp.Or(placeholders[0], "{}"), item)
	}
}

// runWithPlaceholder runs the command words in a subshell, with value in place of each placeholder.
func (p *process) runWithPlaceholder(words []string, placeholder, value string) {
	words = slices.Clone(words)
	for index, word := range words {
		if !p.consumeOperations(1 + strings.Count(word, placeholder)*len(value)/256) {
			return
		}
		words[index] = strings.ReplaceAll(word, placeholder, value)
	}
	p.runSubshell(func(child *process) { child.runProgram(words) })
}

// checkAwkProgram makes awk opaque if its program may write a file or run a command.
func checkAwkProgram(c *invocation) {
	source := append(c.operands, "")[0]
	_, afterPrint, _ := strings.Cut(source, "print")
	if strings.ContainsAny(afterPrint, ">|") || strings.Contains(source, "system") || isUnknown(source) {
		c.markOpaque()
	}
}
