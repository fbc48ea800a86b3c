package chips

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

const (
	maxSummary     = 80       // characters
	maxParsedBytes = 64 << 10 // a syntax tree can take hundreds of times its source
	maxDepth       = 1000     // nodes in the tree
)

// summarize names the programs that a command calls. It falls back on the
// first line for a command that calls none, does not parse, or is too large.
func summarize(command string) string {
	if names := programs(command); len(names) > 0 {
		return oneLine(strings.Join(slices.Compact(names), ", "), maxSummary)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	return oneLine(first, maxSummary)
}

func programs(command string) []string {
	if len(command) > maxParsedBytes {
		return nil
	}
	file, err := shell.Parse(command)
	if err != nil {
		return nil
	}
	var names []string
	depth, tooDeep := 0, false
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		tooDeep = tooDeep || depth >= maxDepth
		if tooDeep {
			return false
		}
		depth++
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			if name := programName(wordTexts(call.Args, command)); name != "" {
				names = append(names, name)
			}
		}
		return true
	})
	if tooDeep {
		return nil
	}
	return names
}

// wordTexts returns words without their quotes, and with expansions as written.
func wordTexts(words []*syntax.Word, source string) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = partsText(word.Parts, source)
	}
	return texts
}

func partsText(parts []syntax.WordPart, source string) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(partsText(part.Parts, source))
		case *syntax.ParamExp:
			end := min(int(part.End().Offset()), len(source))
			b.WriteString(head(source[min(int(part.Pos().Offset()), end):end], maxSummary))
		default:
			b.WriteString("$(" + ellipsis + ")")
		}
	}
	return b.String()
}
