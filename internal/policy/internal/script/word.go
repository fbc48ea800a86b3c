// Package script reads a shell command in three ways. Calls finds all that it
// might start, for the rules that restrict. Trace follows its directory and its
// variables, for the rules that ask what a call would reach. Steps accepts only
// what can be understood in full, for the rules that permit.
package script

import (
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Form says how much of a word is known before the command runs.
type Form int

// The forms, from the best known to the least.
const (
	Literal Form = iota
	Glob
	Dynamic
)

// A Word is an argument without its quoting. A leading ~ is kept.
type Word struct {
	Text   string // with ${NAME} for a variable, and ${_} for any other expansion
	Form   Form
	Prefix string // the literal start of Text
}

// What stands in a text for a part that only running the command would tell.
const (
	Unknown = "${_}" // any text, or any words
	Fresh   = "${$}" // a name that no file has yet, such as one from mktemp, or a revision
)

var unknown = Word{Text: Unknown, Form: Dynamic}

// Words splits a rule's command, which must be one call of literal words.
func Words(command string) ([]string, error) {
	errNotPlain := errors.New("command must be a program and its leading words, without wildcards, variables or operators")
	file, err := parse(command)
	if err != nil || len(file.Stmts) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return nil, errNotPlain
	}
	expr, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(expr.Assigns) > 0 {
		return nil, errNotPlain
	}
	call := callOf(expr.Args)
	if !call.IsLiteral() {
		return nil, errNotPlain
	}
	return call.Texts(), nil
}

// IsOption is true of a word that starts like one; cargo's +toolchain does.
func (w Word) IsOption() bool {
	return len(w.Text) > 1 && (w.Text[0] == '-' || w.Text[0] == '+')
}

func wordOf(source *syntax.Word) Word {
	var b wordBuilder
	b.addParts(source.Parts, false)
	w := Word{Text: b.text.String(), Form: b.form, Prefix: b.prefix}
	braces := *source
	if syntax.SplitBraces(&braces) && slices.ContainsFunc(braces.Parts, isBraces) {
		w.Form = Dynamic
		w.Prefix, _, _ = strings.Cut(w.Prefix, "{")
	}
	return w
}

func isBraces(part syntax.WordPart) bool {
	_, ok := part.(*syntax.BraceExp)
	return ok
}

type wordBuilder struct {
	text    strings.Builder
	form    Form
	prefix  string
	bracket *string // the text before an unquoted [
}

func (b *wordBuilder) add(text string, form Form) {
	b.text.WriteString(text)
	b.form = max(b.form, form)
	if b.form == Literal {
		b.prefix = b.text.String()
	}
}

func (b *wordBuilder) addParts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.addLiteral(part.Value, quoted)
		case *syntax.DblQuoted:
			b.addParts(part.Parts, true)
		case *syntax.SglQuoted:
			b.addSingleQuoted(part)
		case *syntax.ParamExp:
			b.add("${"+variableName(part)+"}", Dynamic)
		default:
			if text, ok := quotedText(part); ok && quoted {
				b.add(text, Literal)
			} else {
				b.add(Unknown, Dynamic)
			}
		}
	}
}

// quotedText returns the text of $(cat <<'EOF' ... EOF), which is only a way to quote a long argument.
func quotedText(node syntax.Node) (string, bool) {
	subst, ok := node.(*syntax.CmdSubst)
	if !ok || len(subst.Stmts) != 1 || len(subst.Stmts[0].Redirs) != 1 {
		return "", false
	}
	call, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr)
	here := subst.Stmts[0].Redirs[0]
	if !ok || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" {
		return "", false
	}
	if here.Op != syntax.Hdoc || here.N != nil || here.Hdoc == nil || here.Word.Lit() != "" {
		return "", false
	}
	return strings.TrimRight(here.Hdoc.Lit(), "\n"), true
}

func (b *wordBuilder) addSingleQuoted(part *syntax.SglQuoted) {
	config := new(expand.Config) // with nil, all goroutines would share one, and its buffers
	text, err := expand.Literal(config, &syntax.Word{Parts: []syntax.WordPart{part}})
	if err != nil || part.Dollar && strings.Contains(part.Value, `\c`) { // the library does not know \cX
		b.add(Unknown, Dynamic)
		return
	}
	b.add(text, Literal)
}

func (b *wordBuilder) addLiteral(text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		form := Literal
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (!quoted || strings.ContainsRune("$`\"\\", rune(text[i+1]))):
			i++
		case quoted:
		case c == '*' || c == '?':
			form = Glob
		case c == '[' && b.bracket == nil:
			b.bracket = new(b.prefix)
		case c == ']' && b.bracket != nil:
			form, b.prefix = Glob, *b.bracket
		}
		b.add(text[i:i+1], form)
	}
}

// variableName is "_" for anything but $NAME and ${NAME}.
func variableName(p *syntax.ParamExp) string {
	if !isPlainVariable(p) {
		return "_"
	}
	return p.Param.Value
}

func isPlainVariable(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil
}

// A Call is a program and its arguments. It is never empty.
type Call []Word

func callOf(args []*syntax.Word) Call {
	call := make(Call, len(args))
	for i, arg := range args {
		call[i] = wordOf(arg)
	}
	return call
}

// Program is the program's name without its folder, or "" if only running the
// command would tell. It is in lower case, as some file systems ignore case.
func (c Call) Program() string {
	name := path.Base(c[0].Text)
	if c[0].Form != Literal && strings.ContainsAny(name, "${}*?[]") {
		return ""
	}
	name = strings.ToLower(name)
	if runtime.GOOS == "windows" {
		name = name[strings.LastIndexByte(name, '\\')+1:]
		name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	}
	return name
}

// IsLiteral is true if all words are known.
func (c Call) IsLiteral() bool {
	return !slices.ContainsFunc(c, func(w Word) bool { return w.Form != Literal })
}

// Texts returns the text of each word.
func (c Call) Texts() []string {
	texts := make([]string, len(c))
	for i, w := range c {
		texts[i] = w.Text
	}
	return texts
}

// Operands returns a copy of the arguments that are no options. An option's value counts as one.
func (c Call) Operands() Call { return slices.DeleteFunc(slices.Clone(c[1:]), Word.IsOption) }

// StartsWith is true if the first words are exactly these.
func (c Call) StartsWith(words ...string) bool {
	return len(c) >= len(words) && c[:len(words)].IsLiteral() && slices.Equal(c[:len(words)].Texts(), words)
}
