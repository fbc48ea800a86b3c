package settings

import (
	"regexp"
	"slices"
	"strings"
)

// tomlArray is where the parts of an array lie, which the parser does not tell.
type tomlArray struct {
	span
	items  []span
	commas []int // each follows the item with its index
}

// tomlToken matches a string of any kind, a comment, or one other character that is not blank.
const tomlToken = `"""(?s:\\.|.)*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:\\.|[^"])*"|'[^']*'|#.*|\S`

// arrayAt takes the path of an array in square brackets.
func arrayAt(text string, path []string) tomlArray {
	all := statementsOf(text)
	s := all[slices.IndexFunc(all, func(s statement) bool { return slices.Equal(s.path, path) })]
	array, depth, inside := tomlArray{span: span{s.value, s.end}}, 0, s.value+1
	for _, at := range regexp.MustCompile(tomlToken).FindAllStringIndex(text[inside:s.end-1], -1) {
		token := span{inside + at[0], inside + at[1]}
		first := text[token.start : token.start+1]
		switch {
		case first == "#":
		case first == "," && depth == 0:
			array.commas = append(array.commas, token.start)
		case len(array.items) == len(array.commas):
			array.items = append(array.items, token)
		default:
			array.items[len(array.items)-1].end = token.end
		}
		depth += strings.Count("[{", first) - strings.Count("]}", first)
	}
	return array
}

// add puts the item on a line of its own, if the last one has one.
func (a tomlArray) add(text, item string) string {
	if len(a.items) == 0 {
		return insert(text, a.start+1, item)
	}
	last := a.items[len(a.items)-1]
	if strings.TrimSpace(text[lineStart(text, last.start):last.start]) != "" {
		return insert(text, last.end, ", "+item)
	}
	line, afterComments := "\n"+indentAt(text, last.start)+item, trimmedEnd(text, a.end-1)
	if len(a.commas) == len(a.items) {
		return insert(text, afterComments, line+",")
	}
	return insert(insert(text, afterComments, line), last.end, ",")
}

// remove takes one comma with the item, and no comment.
func (a tomlArray) remove(text string, index int) string {
	gone := a.items[index]
	switch {
	case index > 0 && text[a.commas[index-1]:gone.start] == ", ":
		return splice(text, span{a.commas[index-1], gone.end}, "")
	case index < len(a.commas):
		return cut(splice(text, span{a.commas[index], a.commas[index] + 1}, ""), gone)
	case index > 0:
		return splice(cut(text, gone), span{a.commas[index-1], a.commas[index-1] + 1}, "")
	}
	return cut(text, gone)
}
