package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// evaluateSource evaluates the statements up to the first syntax error, as a shell does.
func (p *process) evaluateSource(source string) {
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			p.markOpaque()
			return
		}
		p.evaluateStatement(statement)
	}
}

func (p *process) evaluateList(statements []*syntax.Stmt) {
	for _, statement := range statements {
		p.evaluateStatement(statement)
	}
}

// evaluateNested calls fn unless functions, nested shells and wrappers are already maxNestingDepth deep.
func (p *process) evaluateNested(fn func()) {
	if p.depth >= maxNestingDepth {
		p.markOpaque()
		return
	}
	p.depth++
	fn()
	p.depth--
}

func (p *process) evaluateStatement(statement *syntax.Stmt) {
	if statement == nil || !p.consumeOperations(1) {
		return
	}
	input := p.input
	for _, redirect := range statement.Redirs {
		p.evaluateRedirect(redirect)
	}
	p.failed = false
	if statement.Background {
		p.runSubshell(func(child *process) { child.evaluateCommand(statement.Cmd) })
	} else {
		p.evaluateCommand(statement.Cmd)
	}
	p.input, p.failed = input, p.failed && !statement.Negated
}

func (p *process) evaluateRedirect(redirect *syntax.Redirect) {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		p.input = p.expandText(expand.Document, redirect.Hdoc)
		return
	}
	name := strings.Join(p.expandWords(redirect.Word), " ")
	switch redirect.Op {
	case syntax.WordHdoc:
		p.input = name + "\n"
	case syntax.RdrIn, syntax.DplIn:
		p.input = unknown
	case syntax.AppOut, syntax.AppAll, syntax.RdrInOut:
		p.addTarget(name, modify)
	default:
		if isDescriptor := redirect.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == ""; !isDescriptor {
			p.addTarget(name, overwrite)
		}
	}
}

// evaluateCommand evaluates every branch of a conditional, since any of them may run.
func (p *process) evaluateCommand(command syntax.Command) {
	switch node := command.(type) {
	case nil:
	case *syntax.CallExpr:
		p.evaluateCall(node)
	case *syntax.BinaryCmd:
		p.evaluateBinary(node)
	case *syntax.Block:
		p.evaluateList(node.Stmts)
	case *syntax.Subshell:
		p.writeOutput(p.runSubshell(func(child *process) { child.evaluateList(node.Stmts) }))
	case *syntax.IfClause:
		for ; node != nil; node = node.Else {
			if p.evaluateList(node.Cond); !p.failed {
				p.evaluateList(node.Then)
			}
			p.failed = false
		}
	case *syntax.CaseClause:
		p.evaluateSubstitutions(node.Word)
		for _, item := range node.Items {
			p.evaluateList(item.Stmts)
		}
	case *syntax.WhileClause: // once, or once for each line of a known input
		for line := range strings.Lines(strings.TrimSuffix(p.input, "\n") + "\n") {
			p.input = line
			p.evaluateList(node.Cond)
			p.evaluateList(node.Do)
		}
	case *syntax.ForClause:
		p.evaluateFor(node)
	case *syntax.DeclClause:
		for _, assignment := range node.Args {
			p.evaluateAssignment(assignment)
		}
	case *syntax.FuncDecl:
		if node.Name != nil {
			p.functions[node.Name.Value] = node.Body
		}
	case *syntax.TimeClause:
		p.evaluateStatement(node.Stmt)
	default:
		p.evaluateSubstitutions(node)
	}
}

func (p *process) evaluateBinary(node *syntax.BinaryCmd) {
	if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
		piped := p.runSubshell(func(child *process) { child.evaluateStatement(node.X) })
		p.writeOutput(p.runSubshell(func(child *process) {
			child.input = piped
			child.evaluateStatement(node.Y)
		}))
		return
	}
	if p.evaluateStatement(node.X); node.Op == syntax.OrStmt || !p.failed {
		p.evaluateStatement(node.Y)
	}
}

func (p *process) evaluateFor(node *syntax.ForClause) {
	loop, isWordLoop := node.Loop.(*syntax.WordIter)
	if !isWordLoop || !loop.InPos.IsValid() {
		p.evaluateSubstitutions(node.Loop)
		p.evaluateList(node.Do)
		return
	}
	for _, value := range p.expandWords(loop.Items...) {
		p.variables.setString(loop.Name.Value, value)
		p.evaluateList(node.Do)
	}
}

func (p *process) evaluateCall(call *syntax.CallExpr) {
	words := p.expandWords(call.Args...)
	for _, assignment := range call.Assigns {
		if len(words) == 0 {
			p.evaluateAssignment(assignment)
		} else {
			p.evaluateSubstitutions(assignment) // it applies to this program alone
		}
	}
	if len(words) == 0 {
		return
	}
	if body, isFunction := p.functions[words[0]]; isFunction {
		p.variables.setParameters(words[1:])
		p.evaluateNested(func() { p.evaluateStatement(body) })
		return
	}
	p.runProgram(words)
}
