package clients

import (
	"context"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"undofs/internal/message"
)

// Command is a program and its arguments, from a configuration file. nil stands for no command.
type Command []string

// Flag is a command-line flag. Name has no leading dashes.
type Flag struct{ Name, Value string }

// FindFlag returns a flag's value, and the range of c that both occupy. For an absent flag it is empty, at the end of the flags.
func (c Command) FindFlag(name string) (start, end int, value string) {
	for i, arg := range c {
		if value, found := strings.CutPrefix(arg, "--"+name+"="); found {
			return i, i + 1, value
		}
		if arg == "--"+name && i+1 < len(c) {
			return i, i + 2, c[i+1]
		}
		if arg == "--" {
			return i, i, ""
		}
	}
	return len(c), len(c), ""
}

// withFlags returns c with flags set, and all other arguments unchanged.
func (c Command) withFlags(flags ...Flag) Command {
	for _, flag := range flags {
		if start, end, value := c.FindFlag(flag.Name); value != flag.Value {
			c = slices.Concat(c[:start], Command{"--" + flag.Name, flag.Value}, c[end:])
		}
	}
	return c
}

// withSwitch returns c with a boolean flag, unless c has it with any value.
func (c Command) withSwitch(name string) Command {
	if start, end, _ := c.FindFlag(name); start == end && !slices.Contains(c, "--"+name) {
		return slices.Concat(c[:start], Command{"--" + name}, c[end:])
	}
	return c
}

// isUndofsProgram reports whether the base name of program is undofs, with an optional version or platform suffix.
func isUndofsProgram(program string) bool {
	return findSubmatch(`(?i)(?:^|[/\\])(undofs)([\w@-]|\.\d)*(\.exe)?$`, program) != ""
}

// withoutNpx returns the command that npx would start, or else the command itself.
func (c Command) withoutNpx() Command {
	if i := slices.IndexFunc(c, isUndofsProgram); i > 0 && path.Base(c[0]) == "npx" {
		return c[i:]
	}
	return c
}

// shell is a language in which a client runs a hook's command.
type shell struct {
	interpreter Command // runs the command line that follows it
	// ignoreFailureSuffix makes a command line succeed even if its program is missing.
	ignoreFailureSuffix string
}

var (
	posix      = &shell{Command{"/bin/sh", "-c"}, " || true"}
	powerShell = &shell{Command{"powershell", "-NoProfile", "-Command"}, "; exit 0"}
)

// getHostShell returns the shell that every client supports on this operating system.
func getHostShell() *shell {
	if runtime.GOOS == "windows" {
		return powerShell
	}
	return posix
}

// NewShellProcess returns a process that runs c through the shell, as a client runs a hook.
func (c Command) NewShellProcess(ctx context.Context) *exec.Cmd {
	host := getHostShell()
	return exec.CommandContext(ctx, host.interpreter[0], append(host.interpreter[1:], host.format(c))...)
}

// format returns c as a command line. A PowerShell line without quotes is also valid in bash and cmd.
func (s *shell) format(c Command) string {
	program := c[0]
	if s == powerShell {
		program = strings.ReplaceAll(program, `\`, "/")
	}
	line := s.quote(program)
	if s == powerShell && line != program {
		line = "& " + line // without the call operator, a quoted program is a string literal
	}
	for _, argument := range c[1:] {
		line += " " + s.quote(argument)
	}
	return line
}

func (s *shell) quote(word string) string {
	switch {
	case s == powerShell:
		return message.QuotePowerShellWord(word)
	case regexp.MustCompile(`^(--)?[\w/][\w/:.-]*$`).MatchString(word):
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// parse returns the command in line, or nil if line has a list, a pipe or a redirection.
func (s *shell) parse(line string) Command {
	line = strings.TrimPrefix(strings.TrimSuffix(line, s.ignoreFailureSuffix), "& ")
	words := regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\\.|\S)+`).FindAllString(line, -1)
	for i, word := range words {
		if regexp.MustCompile(`^[^'"\\]*[;&|<>]`).MatchString(word) {
			return nil
		}
		words[i] = s.unquote(word)
	}
	return words
}

func (s *shell) unquote(word string) string {
	switch {
	case s == posix:
		parts, _ := shellquote.Split(word)
		return strings.Join(parts, " ")
	case len(word) > 1 && word[0] == '\'':
		return regexp.MustCompile(message.PowerShellQuote+"("+message.PowerShellQuote+")").ReplaceAllString(word[1:len(word)-1], "$1")
	}
	return strings.Trim(word, `"`)
}
