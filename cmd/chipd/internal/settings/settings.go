// Package settings edits JSON and TOML files that people write by hand. Outside
// of what an edit is about, every byte stays as it is.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// syntax makes edits to valid text. Each method returns the new text, and leaves it to the caller to check it.
type syntax interface {
	decode(text string) (map[string]any, error)
	// set makes the tables above the path that are missing.
	set(text string, path []string, value any) string
	remove(text string, path []string) string
	// add and removeItem are for a list that exists.
	add(text string, path []string, item any) string
	removeItem(text string, path []string, index int) string
}

// Document is a settings file in memory. A path names a value by its keys, joined with dots.
type Document struct {
	syntax  syntax
	mark    string // the byte order mark, if the file has one
	text    string
	values  map[string]any
	splices []Splice
}

// Parse reads TOML or Git's exclude file if the name says so, and else JSON with comments.
// An empty file has no settings. An error gives the line.
func Parse(name string, data []byte) (*Document, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	d := &Document{syntax: jsonSyntax{}}
	if filepath.Ext(name) == ".toml" {
		d.syntax = tomlSyntax{}
	} else if filepath.Base(name) == "exclude" {
		d.syntax = linesSyntax{}
	}
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	if marked {
		d.mark = byteOrderMark
	}
	values, err := d.syntax.decode(text)
	d.text, d.values = text, values
	return d, err
}

func (d *Document) replace(text string) error {
	values, err := d.syntax.decode(text)
	if err == nil {
		d.splices = append(d.splices, spliceOf(d.Bytes(), []byte(d.mark+text)))
		d.text, d.values = text, values
	}
	return err
}

// Bytes returns the file's content.
func (d *Document) Bytes() []byte { return []byte(d.mark + d.text) }

// Blank reports whether the document has neither settings nor comments.
func (d *Document) Blank() bool { return strings.Trim(d.text, "{} \t\r\n") == "" }

// Root returns all settings, which the caller must not change.
func (d *Document) Root() map[string]any { return d.values }

// Get returns nil if there is no such value.
func (d *Document) Get(path string) any { return d.get(keysOf(path)) }

// Items returns nil unless the value is a list.
func (d *Document) Items(path string) []any {
	items, _ := d.Get(path).([]any)
	return items
}

// Table returns nil unless the value is a table.
func (d *Document) Table(path string) map[string]any {
	table, _ := d.Get(path).(map[string]any)
	return table
}

func (d *Document) get(path []string) any {
	var value any = d.values
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// Edit sets a value, or adds an item to a list. It can be stored as JSON.
type Edit struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
	Item  bool   `json:"item,omitzero"`
}

// Set returns the edit that gives the path this value.
func Set(path string, value any) Edit { return Edit{Path: path, Value: value} }

// Add returns the edit that makes the value an item of the list.
func Add(path string, item any) Edit { return Edit{Path: path, Value: item, Item: true} }

// Equal holds also after one of them was stored.
func (e Edit) Equal(other Edit) bool { return equal(e, other) }

// Has reports whether the edit would change nothing.
func (d *Document) Has(e Edit) bool {
	if e.Item {
		_, index := d.findItem(e)
		return index >= 0
	}
	return equal(d.Get(e.Path), e.Value)
}

// Apply fails if a value of another kind is in the way.
func (d *Document) Apply(e Edit) error {
	path := keysOf(e.Path)
	for i := range path {
		above := d.get(path[:i])
		if _, isTable := above.(map[string]any); above != nil && !isTable {
			return fmt.Errorf("%s must hold further settings, not %.60s", strings.Join(path[:i], "."), Encode(above))
		}
	}
	var text string
	_, isList := d.Get(e.Path).([]any)
	switch {
	case d.Has(e):
		return nil
	case !e.Item:
		text = d.syntax.set(d.text, path, e.Value)
	case isList:
		text = d.syntax.add(d.text, path, e.Value)
	case d.Get(e.Path) == nil:
		text = d.syntax.set(d.text, path, []any{e.Value})
	default:
		return fmt.Errorf("%s must be a list, not %.60s", e.Path, Encode(d.Get(e.Path)))
	}
	if d.replace(text) != nil || !d.Has(e) {
		return fmt.Errorf("%s is written in a way that chipd cannot edit", e.Path)
	}
	return nil
}

// dotInKey looks like the dot that it stands for in a path.
const dotInKey = "\u2024"

// Key returns a name that may have dots, such as a folder's, as one key of a path.
func Key(name string) string { return strings.ReplaceAll(name, ".", dotInKey) }

func keysOf(path string) (keys []string) {
	for key := range strings.SplitSeq(path, ".") {
		keys = append(keys, strings.ReplaceAll(key, dotInKey, "."))
	}
	return keys
}

func pathOf(keys []string) string {
	escaped := make([]string, len(keys))
	for i, key := range keys {
		escaped[i] = Key(key)
	}
	return strings.Join(escaped, ".")
}

func equal(a, b any) bool { return Encode(a) == Encode(b) }

// Encode returns a value as one line of JSON.
func Encode(value any) string { return encodeIndented(value, "", "") }

func encodeIndented(value any, indent, step string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, step)
	_ = encoder.Encode(value) // only TOML's nan and inf fail, and no edit has them
	return strings.TrimSuffix(text.String(), "\n")
}
