package setup

import (
	"fmt"
	"strings"

	starlark "go.starlark.net/syntax"
	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/policy"
)

// maxAlternatives is the most commands that one rule of Codex's becomes.
const maxAlternatives = 256

// codexDecisions has no entry for "allow".
var codexDecisions = map[string]policy.Decision{"forbidden": policy.Deny, "prompt": policy.Ask}

// carryCodexRules reads the calls of prefix_rule in a Starlark file, which it does not run.
func carryCodexRules(l *limits, path string) {
	data, _, err := readFile(path)
	var file *starlark.File
	if err == nil {
		file, err = new(starlark.FileOptions).Parse(path, strings.TrimPrefix(string(data), "\uFEFF"), 0)
	}
	if err != nil {
		l.lose("any rules of one file", err.Error())
		return
	}
	starlark.Walk(file, func(node starlark.Node) bool {
		if call, ok := node.(*starlark.CallExpr); ok && nameOf(call.Fn) == "prefix_rule" {
			carryPrefixRule(l, call, origin(fmt.Sprint("line ", call.Lparen.Line), path))
		}
		return true
	})
}

func carryPrefixRule(l *limits, call *starlark.CallExpr, origin string) {
	given := argument(call, "decision", 1)
	written, isLiteral := literalOf(given)
	if given == nil || written == "allow" {
		return
	}
	commands := commandsOf(argument(call, "pattern", 0))
	if !isLiteral || codexDecisions[written] == "" || commands == nil {
		l.lose(origin, "the rule is computed, or too large")
		return
	}
	for _, command := range commands {
		l.carry(command, codexDecisions[written], origin)
	}
}

// argument returns nil if the call has none of that name or at that position.
func argument(call *starlark.CallExpr, name string, position int) starlark.Expr {
	for i, arg := range call.Args {
		named, isNamed := arg.(*starlark.BinaryExpr)
		isNamed = isNamed && named.Op == starlark.EQ
		if isNamed && nameOf(named.X) == name {
			return named.Y
		}
		if !isNamed && i == position {
			return arg
		}
	}
	return nil
}

// commandsOf spells out a list of words, in which a list stands for alternatives. It is nil for anything else.
func commandsOf(pattern starlark.Expr) []string {
	list, ok := pattern.(*starlark.ListExpr)
	if !ok {
		return nil
	}
	commands := []string{""}
	for _, element := range list.List {
		alternatives := []starlark.Expr{element}
		if inner, ok := element.(*starlark.ListExpr); ok {
			alternatives = inner.List
		}
		var longer []string
		for _, alternative := range alternatives {
			word, isLiteral := literalOf(alternative)
			quoted, err := syntax.Quote(word, syntax.LangBash)
			if !isLiteral || err != nil || len(longer)+len(commands) > maxAlternatives {
				return nil
			}
			for _, command := range commands {
				longer = append(longer, strings.TrimSpace(command+" "+quoted))
			}
		}
		commands = longer
	}
	return commands
}

func literalOf(expression starlark.Expr) (text string, ok bool) {
	if literal, isLiteral := expression.(*starlark.Literal); isLiteral {
		text, ok = literal.Value.(string)
	}
	return text, ok
}

func nameOf(expression starlark.Expr) string {
	if identifier, ok := expression.(*starlark.Ident); ok {
		return identifier.Name
	}
	return ""
}
