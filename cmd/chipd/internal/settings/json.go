package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonSyntax is JSON with comments. Of a key that is there twice, the last counts.
type jsonSyntax struct{}

// parseJSON ends the last line, which a comment needs.
func parseJSON(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

func (jsonSyntax) decode(text string) (values map[string]any, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	for value := range root.All() {
		entries := entriesOf(value)
		if len(entries) > 0 && entries[len(entries)-1].value.AfterExtra != nil {
			return nil, fmt.Errorf("line %d: no comma may follow the last entry", strings.Count(text[:entries[len(entries)-1].end], "\n")+1)
		}
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("line 1: the settings must be an object, in { and }")
	}
	root.Standardize()
	return values, json.Unmarshal(root.Pack(), &values)
}

// HasJSONComments reports whether the document is JSON that only a lenient reader takes.
func (d *Document) HasJSONComments() bool {
	return d.syntax == jsonSyntax{} && !d.Blank() && !json.Valid([]byte(d.text))
}

// entry is a member of an object or an item of an array, whose key is its index.
type entry struct {
	span
	key   string
	value *hujson.Value
}

// comma is the one after the entry, which must not be the last.
func (e entry) comma() span {
	at := e.end + len(e.value.AfterExtra)
	return span{at, at + 1}
}

func entriesOf(container *hujson.Value) (entries []entry) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i, member := range c.Members {
			entries = append(entries, entry{span{member.Name.StartOffset, member.Value.EndOffset}, member.Name.Value.(hujson.Literal).String(), &c.Members[i].Value})
		}
	case *hujson.Array:
		for i, item := range c.Elements {
			entries = append(entries, entry{span{item.StartOffset, item.EndOffset}, strconv.Itoa(i), &c.Elements[i]})
		}
	}
	return entries
}

// lastWithKey returns -1 if there is none.
func lastWithKey(entries []entry, key string) int {
	i := len(entries) - 1
	for i >= 0 && entries[i].key != key {
		i--
	}
	return i
}

// descend returns the deepest value along the path, and the keys that are missing below it.
func descend(text string, path []string) (value *hujson.Value, missing []string) {
	root, _ := parseJSON(text) // it has been decoded
	for value = &root; len(path) > 0; path = path[1:] {
		entries := entriesOf(value)
		i := lastWithKey(entries, path[0])
		if i < 0 {
			break
		}
		value = entries[i].value
	}
	return value, path
}

func (jsonSyntax) set(text string, path []string, value any) string {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	old, missing := descend(text, path)
	if len(missing) > 0 && old.Value.Kind() == '{' {
		return appendEntry(text, old, Encode(missing[0])+": ", nested(missing[1:], value))
	}
	return splice(text, span{old.StartOffset, old.EndOffset}, encodeIndented(nested(missing, value), indentAt(text, old.StartOffset), indentStep(text)))
}

func (jsonSyntax) add(text string, path []string, item any) string {
	list, _ := descend(text, path)
	return appendEntry(text, list, "", item)
}

// appendEntry puts the entry on a line of its own, unless the others share one.
func appendEntry(text string, container *hujson.Value, label string, value any) string {
	entries, closing, step := entriesOf(container), container.EndOffset-1, indentStep(text)
	afterComments := trimmedEnd(text, closing)
	if len(entries) == 0 {
		outer := indentAt(text, container.StartOffset)
		return splice(text, span{afterComments, closing}, "\n"+outer+step+label+encodeIndented(value, outer+step, step)+"\n"+outer)
	}
	last := entries[len(entries)-1]
	if !strings.Contains(text[container.StartOffset:last.start], "\n") {
		return insert(text, last.end, ", "+label+Encode(value))
	}
	indent := indentAt(text, last.start)
	text = insert(text, afterComments, "\n"+indent+label+encodeIndented(value, indent, step))
	return insert(text, last.end, ",")
}

// indentStep is the indent of the first setting.
func indentStep(text string) string {
	root, _ := descend(text, nil)
	var indent string
	if entries := entriesOf(root); len(entries) > 0 {
		indent = indentAt(text, entries[0].start)
	}
	return cmp.Or(indent, "  ")
}

func (jsonSyntax) remove(text string, path []string) string {
	parent, _ := descend(text, path[:len(path)-1])
	entries := entriesOf(parent)
	return removeEntry(text, entries, lastWithKey(entries, path[len(path)-1]))
}

func (jsonSyntax) removeItem(text string, path []string, index int) string {
	list, _ := descend(text, path)
	return removeEntry(text, entriesOf(list), index)
}

// removeEntry removes one comma with it, and no comment outside it.
func removeEntry(text string, entries []entry, index int) string {
	gone := entries[index]
	if index < len(entries)-1 {
		return cut(splice(text, gone.comma(), ""), gone.span)
	}
	if index == 0 {
		return cut(text, gone.span)
	}
	comma := entries[index-1].comma()
	if text[comma.end:gone.start] == " " {
		comma.end++
	}
	return splice(cut(text, gone.span), comma, "")
}
