package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax writes only keys that need no quotes.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &values)
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(wrong.Error(), "toml: "))
	}
	return values, err
}

// statement is a table's header, or a key with its value.
type statement struct {
	span
	path    []string // from the root
	header  bool
	depth   int  // how many of the path's keys belong to the table that it stands in
	value   int  // where that starts
	inline  bool // it stands in braces
	tableTo int  // for a header, where its last key's value ends
}

func (s statement) under(path []string) bool {
	return len(s.path) >= len(path) && slices.Equal(s.path[:len(path)], path)
}

func statementsOf(text string) (all []statement) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	header := -1
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			all = append(all, assignments(text, node, table, false)...)
			if header >= 0 {
				all[header].tableTo = spanOf(node).end
			}
			continue
		}
		keys, at := keysOfNode(node)
		line := span{lineStart(text, at.start), trimmedEnd(text, nextLine(text, at.end))}
		table, header = keys, len(all)
		all = append(all, statement{span: line, path: keys, header: true, depth: len(keys), tableTo: line.end})
	}
	return all
}

// assignments returns the node's statement, and those of its inline table.
func assignments(text string, node *unstable.Node, table []string, inline bool) []statement {
	keys, at := keysOfNode(node)
	s := statement{span: spanOf(node), path: slices.Concat(table, keys), depth: len(table), inline: inline}
	s.value = len(text) - len(strings.TrimLeft(text[at.end:], " \t="))
	all := []statement{s}
	if node.Value().Kind == unstable.InlineTable {
		for members := node.Value().Children(); members.Next(); {
			all = append(all, assignments(text, members.Node(), s.path, true)...)
		}
	}
	return all
}

// keysOfNode also returns where the last of them stands.
func keysOfNode(node *unstable.Node) (keys []string, last span) {
	for parts := node.Key(); parts.Next(); {
		keys, last = append(keys, string(parts.Node().Data)), spanOf(parts.Node())
	}
	return keys, last
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

func (tomlSyntax) set(text string, path []string, value any) string {
	all, parent := statementsOf(text), path[:len(path)-1]
	// Backwards, so that an inner table comes before the one around it, and a table's last key first.
	for _, s := range slices.Backward(all) {
		if !s.header && slices.Equal(s.path, path) {
			return splice(text, span{s.value, s.end}, encodeTOML(value))
		}
	}
	if tables := listOfTables(value); tables != nil && len(parent) == 0 {
		return appendTables(text, path, tables)
	}
	target := statement{path: path}
	for _, s := range slices.Backward(all) {
		switch {
		case !s.header && target.under(s.path):
			separator := ","
			if strings.HasPrefix(strings.TrimSpace(text[s.value+1:]), "}") {
				separator = ""
			}
			return insert(text, s.value+1, " "+assignment(path[len(s.path):], value)+separator)
		case !s.inline && s.under(parent) && s.depth <= len(parent):
			return insertLines(text, nextLine(text, s.end), indentAt(text, s.start)+assignment(path[s.depth:], value))
		}
	}
	if len(parent) == 0 {
		return insertLines(text, afterDirectives(text), assignment(path, value))
	}
	return appendSection(text, "["+strings.Join(parent, ".")+"]\n"+assignment(path[len(parent):], value))
}

// afterDirectives skips such lines as "#:schema", which count only at the top.
func afterDirectives(text string) (at int) {
	for strings.HasPrefix(text[at:], "#:") {
		at = nextLine(text, at)
	}
	return at
}

func (tomlSyntax) add(text string, path []string, item any) string {
	if len(headersOf(text, path)) > 0 {
		return appendTables(text, path, listOfTables([]any{item}))
	}
	return arrayAt(text, path).add(text, encodeTOML(item))
}

func (tomlSyntax) removeItem(text string, path []string, index int) string {
	if headers := headersOf(text, path); len(headers) > 0 {
		return removeStatement(text, headers[index])
	}
	return arrayAt(text, path).remove(text, index)
}

func headersOf(text string, path []string) []statement {
	return slices.DeleteFunc(statementsOf(text), func(s statement) bool { return !s.header || !slices.Equal(s.path, path) })
}

func (tomlSyntax) remove(text string, path []string) string {
	for {
		all := statementsOf(text)
		i := slices.IndexFunc(all, func(s statement) bool { return s.under(path) })
		if i < 0 {
			return text
		}
		text = removeStatement(text, all[i])
	}
}

// removeStatement removes a header with its keys, and with the empty line above it.
func removeStatement(text string, s statement) string {
	after, before := strings.TrimLeft(text[s.end:], " \t"), strings.TrimRight(text[:s.start], " \t")
	switch {
	case s.header:
		s.end = nextLine(text, s.tableTo)
		if s.start > 0 && strings.TrimSpace(text[lineStart(text, s.start-1):s.start]) == "" {
			s.start = lineStart(text, s.start-1)
		}
		return splice(text, s.span, "")
	case s.inline && strings.HasPrefix(after, ","):
		s.span = span{len(before), len(text) - len(after) + 1}
	case s.inline:
		s.start = len(strings.TrimSuffix(before, ","))
	}
	return cut(text, s.span)
}

// listOfTables returns nil for any other value.
func listOfTables(value any) (tables []map[string]any) {
	items, _ := value.([]any)
	for _, item := range items {
		table, ok := item.(map[string]any)
		if !ok {
			return nil
		}
		tables = append(tables, table)
	}
	return tables
}

func appendTables(text string, path []string, tables []map[string]any) string {
	for _, table := range tables {
		text = appendSection(text, "[["+strings.Join(path, ".")+"]]\n"+encodeKeys(table))
	}
	return text
}

func appendSection(text, lines string) string {
	if text != "" {
		lines = "\n" + lines
	}
	return insertLines(text, len(text), lines)
}

// insertLines takes the start of a line, or the end of the text.
func insertLines(text string, at int, lines string) string {
	if at != lineStart(text, at) {
		lines = "\n" + lines
	}
	return insert(text, at, lines+"\n")
}

func assignment(keys []string, value any) string {
	return strings.Join(keys, ".") + " = " + encodeTOML(value)
}

func encodeTOML(value any) string {
	return strings.TrimPrefix(encodeKeys(map[string]any{"v": value}), "v = ")
}

func encodeKeys(table map[string]any) string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).SetMarshalJSONNumbers(true).Encode(table) // the caller checks the text
	return strings.TrimSuffix(text.String(), "\n")
}
