package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"undofs/journal/types"
)

// invocation is one run of a known program.
type invocation struct {
	*process
	row *program
	// arguments are as given. flags and operands are parsed from them.
	arguments []string
	flags     []flag
	operands  []string
}

type flag struct{ name, value string }

// runProgram looks up words in the table of programs, and applies its row.
func (p *process) runProgram(words []string) {
	if len(words) == 0 {
		return
	}
	// An installed program is known by its base name. A project's own script keeps its directory, and so is not in the table.
	dir, name := path.Split(words[0])
	switch {
	case dir != "" && !containsWord("/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/", dir) &&
		!strings.HasSuffix(dir, "node_modules/.bin/") && !strings.HasSuffix(dir, "venv/bin/"):
		name = words[0]
	case len(words) == 2 && containsWord("--version --help", words[1]) && !isUnknown(name):
		p.writeOutput(unknown + "\n")
		return
	}
	p.evaluateNested(func() { p.applyRow(strings.TrimSuffix(name, ".exe"), words[1:]) })
}

func (p *process) applyRow(name string, arguments []string) {
	row := cmp.Or(p.programs[name], &program{isOpaque: true})
	call := &invocation{process: p, row: row, arguments: arguments}
	call.parseFlags()
	if dirs := call.getFlagValues(row.dirFlags); len(dirs) > 0 {
		defer func(dir string) { p.dir = dir; p.variables.setString("PWD", dir) }(p.dir)
		for _, dir := range dirs {
			p.changeDirectory(dir)
		}
	}
	if row.hasSubcommands && len(call.operands) > 0 && p.programs[name+" "+call.operands[0]] != nil {
		p.applyRow(name+" "+call.operands[0], call.operands[1:])
		return
	}
	if !row.setsOutput && !row.isWrapper {
		p.writeOutput(unknown + "\n")
	}
	if call.hasFlag(row.readOnlyFlags) || row.listsByDefault && len(call.operands) == 0 && !call.hasFlag(row.opaqueFlags) {
		return
	}
	isOpaqueFlag := func(word string) bool { return containsWord(row.opaqueFlags, word) } // as in `npm run lint -- --fix`
	if row.isOpaque || call.hasFlag(row.opaqueFlags) || !row.isWrapper && slices.ContainsFunc(call.operands, isOpaqueFlag) {
		p.markOpaque()
	} else if row.isCheck {
		p.widenClass(types.CheckCall)
	}
	p.runsGit = p.runsGit || (row.isOpaque || row.isCheck) && containsWord("git jj gh", strings.Split(name, " ")[0])
	for _, output := range call.getFlagValues(row.outputFlags) {
		if output != "-" {
			p.addTarget(output, overwrite)
		}
	}
	if row.rule != nil {
		row.rule(call)
	}
}

// containsWord reports whether word is in list, whose words are separated by single spaces.
func containsWord(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// parseFlags splits the arguments by getopt's conventions. The flags of a wrapper, or before a subcommand, end at the first operand.
func (c *invocation) parseFlags() {
	valueFlags := c.row.valueFlags + " " + c.row.outputFlags + " " + c.row.dirFlags
	for rest := c.arguments; len(rest) > 0; {
		argument := rest[0]
		rest = rest[1:]
		switch {
		case argument == "--":
			c.operands, rest = append(c.operands, rest...), nil
		case len(argument) < 2 || argument[0] != '-':
			if c.operands = append(c.operands, argument); c.row.hasSubcommands || c.row.isWrapper {
				c.operands, rest = append(c.operands, rest...), nil
			}
		default:
			c.flags = append(c.flags, splitFlags(argument, c.row, valueFlags)...)
			last := &c.flags[len(c.flags)-1]
			if last.value == "" && containsWord(valueFlags, last.name) && !strings.HasSuffix(argument, "=") && len(rest) > 0 {
				last.value, rest = rest[0], rest[1:]
			}
		}
	}
}

// splitFlags parses "--name=value", or a group of short flags of which the last may have a value attached.
func splitFlags(argument string, row *program, valueFlags string) (flags []flag) {
	if argument[1] == '-' || row.hasLongFlags {
		name, value, _ := strings.Cut(argument, "=")
		return []flag{{name, value}}
	}
	for index := 1; index < len(argument); index++ {
		name := "-" + argument[index:index+1]
		if containsWord(valueFlags, name) || containsWord(row.suffixFlags, name) {
			return append(flags, flag{name, argument[index+1:]})
		}
		flags = append(flags, flag{name: name})
	}
	return flags
}

func (c *invocation) hasFlag(names string) bool { return len(c.getFlagValues(names)) > 0 }

func (c *invocation) getFlagValues(names string) (values []string) {
	for _, f := range c.flags {
		if containsWord(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

// change adds the target name, with mode as the row's flags modify it.
func (c *invocation) change(name string, mode access) {
	if c.hasFlag(c.row.recursiveFlags) {
		mode |= recursive
	}
	if c.hasFlag(c.row.preservingFlags) {
		mode &^= destroys
	}
	c.addTarget(name, mode)
}
