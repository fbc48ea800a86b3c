package settings

import (
	"slices"
)

// Earlier is what a document had along the paths of some edits, before the first
// of them. It is all that taking them back needs, and can be stored as JSON with
// none of the file's other settings, which may be secrets. By path it has nil for
// what was missing, the value that an edit replaces, and true for the rest.
type Earlier map[string]any

// Note adds what the document has along the edit's path, unless that is noted already.
func (earlier Earlier) Note(d *Document, e Edit) {
	keys := keysOf(e.Path)
	for i := range keys {
		path := pathOf(keys[:i+1])
		if _, noted := earlier[path]; noted {
			continue
		}
		value := d.Get(path)
		if value != nil && (e.Item || path != e.Path) {
			value = true
		}
		earlier[path] = value
	}
}

// Lacked reports whether the path is noted as missing.
func (earlier Earlier) Lacked(path string) bool {
	value, noted := earlier[path]
	return noted && value == nil
}

// Revert takes an edit back, unless its value has been changed since.
func (d *Document) Revert(e Edit, earlier Earlier) error {
	switch {
	case !d.Has(e):
		return nil
	case !e.Item && earlier[e.Path] != nil:
		return d.Apply(Set(e.Path, earlier[e.Path]))
	case !e.Item:
		return d.Remove(e.Path, earlier)
	}
	list, index := d.findItem(e)
	if err := d.replace(d.syntax.removeItem(d.text, list, index)); err != nil {
		return err
	}
	return d.prune(keysOf(e.Path), earlier)
}

// Remove takes out the path's value, and the tables that were made for it.
func (d *Document) Remove(path string, earlier Earlier) error {
	if d.Get(path) == nil {
		return nil
	}
	if err := d.replace(d.syntax.remove(d.text, keysOf(path))); err != nil {
		return err
	}
	return d.prune(keysOf(path), earlier)
}

// prune removes the empty lists and tables along the path that were not there earlier.
func (d *Document) prune(path []string, earlier Earlier) error {
	for ; len(path) > 0; path = path[:len(path)-1] {
		value := d.get(path)
		empty := equal(value, []any{}) || equal(value, map[string]any{})
		if !empty || !earlier.Lacked(pathOf(path)) {
			continue
		}
		if err := d.replace(d.syntax.remove(d.text, path)); err != nil {
			return err
		}
	}
	return nil
}

// Splice is one change to a file's bytes. It holds only those that went.
type Splice struct {
	At      int    `json:"at"`
	Added   int    `json:"added"`
	Removed []byte `json:"removed,omitempty"`
}

func spliceOf(before, after []byte) Splice {
	at := 0
	for at < min(len(before), len(after)) && before[at] == after[at] {
		at++
	}
	before, after = before[at:], after[at:]
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return Splice{At: at, Added: len(after), Removed: slices.Clone(before)}
}

// Splices returns the changes to the document since it was parsed, in order.
func (d *Document) Splices() []Splice { return d.splices }

// Unsplice returns the bytes that the splices were made to, unless they do not fit the data.
func Unsplice(data []byte, splices []Splice) (before []byte, fits bool) {
	for _, s := range slices.Backward(splices) {
		if s.At < 0 || s.Added < 0 || s.Added > len(data)-s.At {
			return nil, false
		}
		data = slices.Concat(data[:s.At], s.Removed, data[s.At+s.Added:])
	}
	return data, true
}
