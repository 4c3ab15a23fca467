package shell

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// powerShellToken matches a quoted string, an operator or a bare word.
const powerShellToken = `'[^']*'|"[^"]*"|[\d*]?>>?(?:&\d)?|&&|\|\||[;|\n]|[^\s;|>,'"]+`

// evaluatePowerShell understands the plain forms of removal, redirection and cd. Anything else is opaque.
func (p *process) evaluatePowerShell(source string) {
	var words []string
	tokens := append(regexp.MustCompile(powerShellToken).FindAllString(source, maxOperationCount), ";")
	for index := 0; index < len(tokens); index++ {
		switch token := tokens[index]; {
		case slices.Contains([]string{";", "|", "&&", "||", "\n"}, token):
			p.runCmdlet(words)
			words = nil
		case strings.Contains(token, ">&") && len(token) <= len("2>&1"):
		case strings.HasSuffix(token, ">") && index == len(tokens)-2:
			p.markOpaque()
		case strings.TrimLeft(token, "0123456789*") == ">>":
			index++
			p.addTarget(p.expandPowerShellWord(tokens[index]), modify)
		case strings.TrimLeft(token, "0123456789*") == ">":
			index++
			p.addTarget(p.expandPowerShellWord(tokens[index]), overwrite)
		default:
			words = append(words, p.expandPowerShellWord(token))
		}
	}
}

func (p *process) expandPowerShellWord(token string) string {
	word := strings.ReplaceAll(strings.Trim(token, `'"`), `\`, "/")
	first, _, _ := strings.Cut(word, "/")
	switch {
	case first == "~" || token[0] != '\'' && containsWord("$home $env:userprofile $env:home", strings.ToLower(first)):
		return p.variables.Get("HOME").Str + word[len(first):]
	case strings.EqualFold(token, "$null"):
		return ""
	case token[0] != '\'' && strings.ContainsAny(word, "$`") || token == word && strings.ContainsAny(word, "(){}@"):
		p.markOpaque()
		return unknown
	}
	return word
}

func (p *process) runCmdlet(words []string) {
	if len(words) == 0 {
		return
	}
	switch name := strings.ToLower(words[0]); {
	case containsWord("remove-item ri rm del erase rd rmdir", name):
		p.removeItems(words[1:])
	case containsWord("set-location sl cd", name) && len(words) > 1:
		p.changeDirectory(words[len(words)-1])
	case !containsWord("write-output echo", name):
		p.markOpaque()
	}
}

func (p *process) removeItems(words []string) {
	mode, names := destroys, []string(nil)
	for index := 0; index < len(words); index++ {
		switch word := strings.ToLower(words[index]); {
		case !strings.HasPrefix(word, "-"):
			names = append(names, words[index])
		case containsWord("-r -re -rec -recu -recur -recurs -recurse", word):
			mode |= recursive
		case containsWord("-erroraction -ea", word):
			index++
		case !containsWord("-force -fo -path -literalpath -verbose", word): // -Filter, -WhatIf and others narrow the selection
			names, index = nil, len(words)
		}
	}
	if len(names) == 0 {
		p.markOpaque()
	}
	for _, name := range names {
		if !strings.ContainsAny(name, "*?") {
			p.addTarget(name, mode)
			continue
		}
		entries, _ := p.readDirectory(p.resolvePath(filepath.Dir(name)))
		for _, entry := range entries {
			if matchName(strings.ToLower(filepath.Base(name)), strings.ToLower(entry.Name())) {
				p.addTarget(filepath.Join(filepath.Dir(name), entry.Name()), mode)
			}
		}
		if len(entries) == 0 {
			p.markOpaque()
		}
	}
}
