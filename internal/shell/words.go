package shell

import (
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// variables implements [expand.WriteEnviron]. A variable that was never assigned is unknown.
type variables map[string]expand.Variable

func newVariables(environment Environment, dir string) variables {
	values := variables{}
	for _, pair := range environment.Variables {
		name, value, _ := strings.Cut(pair, "=")
		values.setString(name, value)
	}
	delete(values, "OLDPWD")
	values["IFS"] = expand.Variable{}
	values.setString("PWD", dir)
	if environment.Home != "" {
		values.setString("HOME", environment.Home)
	}
	return values
}

func (v variables) Get(name string) expand.Variable {
	if variable, found := v[name]; found || strings.HasPrefix(name, "HOME ") { // "HOME user" looks up ~user
		return variable
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: unknown}
}

func (v variables) Set(name string, variable expand.Variable) error {
	if len(variable.Str) > maxSourceSize {
		variable.Str = unknown
	}
	v[name] = variable
	return nil
}

func (v variables) Each(func(string, expand.Variable) bool) {}

func (v variables) setString(name, value string) {
	_ = v.Set(name, expand.Variable{Set: true, Kind: expand.String, Str: value})
}

// setParameters sets $1, $2, ... and $@.
func (v variables) setParameters(values []string) {
	v["@"] = expand.Variable{Set: true, Kind: expand.Indexed, List: values}
	v["*"] = v["@"]
	for index, value := range values[:min(len(values), 9)] {
		v.setString(strconv.Itoa(index+1), value)
	}
}

func (p *process) newExpandConfig() *expand.Config {
	config := &expand.Config{
		Env: p.variables,
		CmdSubst: func(output io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(output, p.runSubshell(func(child *process) { child.evaluateList(node.Stmts) }))
			return err
		},
		ProcSubst: func(node *syntax.ProcSubst) (string, error) {
			p.runSubshell(func(child *process) { child.evaluateList(node.Stmts) })
			return "/dev/fd/63", nil
		},
	}
	if p.canList {
		config.ReadDir2 = p.readDirectory
	}
	return config
}

// expandWords returns the fields of words, after evaluating the commands inside them.
func (p *process) expandWords(words ...*syntax.Word) (fields []string) {
	for field, err := range expand.FieldsSeq(p.newExpandConfig(), words...) {
		if err != nil || !p.consumeOperations(1+len(field)/256) {
			p.markOpaque()
			return append(fields, unknown)
		}
		fields = append(fields, field)
	}
	return fields
}

// expandText expands word to one string, without field splitting or globs.
func (p *process) expandText(expandWord func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	text, err := expandWord(p.newExpandConfig(), word)
	if err != nil || !p.consumeOperations(len(text)/256) {
		p.markOpaque()
		return unknown
	}
	return text
}

func (p *process) evaluateAssignment(assignment *syntax.Assign) {
	switch {
	case assignment.Name == nil || assignment.Naked:
		p.evaluateSubstitutions(assignment)
	case assignment.Index != nil || assignment.Append:
		p.evaluateSubstitutions(assignment)
		delete(p.variables, assignment.Name.Value)
	case assignment.Array != nil:
		array := expand.Variable{Set: true, Kind: expand.Indexed}
		for _, element := range assignment.Array.Elems {
			if element.Value != nil {
				array.List = append(array.List, p.expandWords(element.Value)...)
			}
		}
		p.variables[assignment.Name.Value] = array
	default:
		p.variables.setString(assignment.Name.Value, p.expandText(expand.AssignValue, assignment.Value))
	}
}

// evaluateSubstitutions evaluates the commands inside a node whose own value does not matter.
func (p *process) evaluateSubstitutions(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		statement, isStatement := node.(*syntax.Stmt)
		if isStatement {
			p.runSubshell(func(child *process) { child.evaluateStatement(statement) })
		}
		return !isStatement
	})
}
