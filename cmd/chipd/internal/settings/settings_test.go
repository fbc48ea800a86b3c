package settings

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, name, text string) *Document {
	t.Helper()
	d, err := Parse(name, []byte(text))
	require.NoError(t, err)
	return d
}

func TestEditsKeepTheRestAndCanBeReverted(t *testing.T) {
	off, deny := Set("features.shell", false), Add("permissions.deny", "Bash")
	rule := Add("rule", map[string]any{"command": "rm", "decision": "deny"})
	const ruleText = "[[rule]]\ncommand = 'rm'\ndecision = 'deny'\n"
	for _, c := range []struct {
		name, before string
		edit         Edit
		after        string
	}{
		{"a.json", "{\n\t\"a\": 1.0 // one\n}\n", off, "{\n\t\"a\": 1.0, // one\n\t\"features\": {\n\t\t\"shell\": false\n\t}\n}\n"},
		{"a.json", `{"features": {"shell": true /* yes */}} // end`, off, `{"features": {"shell": false /* yes */}} // end`},
		{"a.json", `{"permissions":{"deny":["a//b"]}}`, deny, `{"permissions":{"deny":["a//b", "Bash"]}}`},
		{"a.json", "{\"permissions\": {\"deny\": [\n  // none\n]}}", deny, "{\"permissions\": {\"deny\": [\n  // none\n  \"Bash\"\n]}}"},
		{"a.json", `{"features": {"x": 1}, "features": {"y": 2}}`, off, `{"features": {"x": 1}, "features": {"y": 2, "shell": false}}`},
		{"a.toml", "", off, "[features]\nshell = false\n"},
		{"a.toml", "# mine\nmodel = \"x\"\n", off, "# mine\nmodel = \"x\"\n\n[features]\nshell = false\n"},
		{"a.toml", "[ features ] # f\n  a = [\n1,\n] # one\n\n# next\n[b]\n", off, "[ features ] # f\n  a = [\n1,\n] # one\n  shell = false\n\n# next\n[b]\n"},
		{"a.toml", "[features]\n\"shell\"=true # yes\n", off, "[features]\n\"shell\"=false # yes\n"},
		{"a.toml", "features.a = 1\n[b]\n", off, "features.a = 1\nfeatures.shell = false\n[b]\n"},
		{"a.toml", "features = { a = 1 }\n", off, "features = { shell = false, a = 1 }\n"},
		{"a.toml", "features = {}\n", off, "features = { shell = false}\n"},
		{"a.toml", "[features]\n[features.more]\na = 1\n", off, "[features]\nshell = false\n[features.more]\na = 1\n"},
		{"a.toml", "s = '''\n[features]\n'''\n", off, "s = '''\n[features]\n'''\n\n[features]\nshell = false\n"},
		{"a.toml", "[permissions]\ndeny = ['a']\n", deny, "[permissions]\ndeny = ['a', 'Bash']\n"},
		{"a.toml", "[permissions]\ndeny = [\n  \"a,]#\", # why\n  # more\n]\n", deny, "[permissions]\ndeny = [\n  \"a,]#\", # why\n  # more\n  'Bash',\n]\n"},
		{"a.toml", "[permissions]\ndeny = [\n  {a = [1, 2]} # why\n]\n", deny, "[permissions]\ndeny = [\n  {a = [1, 2]}, # why\n  'Bash'\n]\n"},
		{"a.toml", "permissions = {deny = [\"\\\"\", '''a'b''',]}", deny, "permissions = {deny = [\"\\\"\", '''a'b''', 'Bash',]}"},
		{"a.toml", "[permissions]\ndeny = [ # none\n]\n", deny, "[permissions]\ndeny = ['Bash' # none\n]\n"},
		{"a.toml", "#:schema x.json\n[a]\n", Set("top", 1), "#:schema x.json\ntop = 1\n[a]\n"},
		{"a.toml", "# rules\n", rule, "# rules\n\n" + ruleText},
		{"a.toml", "[[rule]]\ncommand = \"x\"\n", rule, "[[rule]]\ncommand = \"x\"\n\n" + ruleText},
	} {
		asOnWindows := func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") }
		for i, saved := range []func(string) string{strings.Clone, asOnWindows} {
			if i > 0 && !strings.Contains(c.before, "\n") {
				continue
			}
			before := saved(c.before)
			d, earlier := parse(t, c.name, before), Earlier{}
			earlier.Note(d, c.edit)

			require.NoError(t, d.Apply(c.edit), before)
			require.NoError(t, d.Apply(c.edit))
			assert.Equal(t, saved(c.after), string(d.Bytes()))

			unspliced, _ := Unsplice(d.Bytes(), d.Splices())
			assert.Equal(t, before, string(unspliced))
			require.NoError(t, d.Revert(c.edit, earlier))
			assert.Equal(t, before, string(d.Bytes()))
		}
	}
}

func TestRevertKeepsWhatWasChangedSince(t *testing.T) {
	d := parse(t, "a.json", "{\n  \"deny\": [\n    \"Bash\", // why\n    \"Edit\"\n  ],\n  \"shell\": \"mine\"\n}")
	earlier := Earlier{"deny": nil, "shell": nil}

	require.NoError(t, d.Revert(Add("deny", "Bash"), earlier))
	require.NoError(t, d.Revert(Set("shell", false), earlier))

	assert.Equal(t, "{\n  \"deny\": [\n     // why\n    \"Edit\"\n  ],\n  \"shell\": \"mine\"\n}", string(d.Bytes())) //nolint:testifylint // the layout is the point
}

func TestRevertTakesOneItemOutOfAnArrayThatWasEditedSince(t *testing.T) {
	for before, after := range map[string]string{
		"a = [\n  'ours', # one\n  # two\n  \"mine\",\n]\n": "a = [\n   # one\n  # two\n  \"mine\",\n]\n",
		"a = ['x', 'ours', \"mine\"] # one\n":               "a = ['x', \"mine\"] # one\n",
		"a = ['ours', 'mine']\n":                            "a = [ 'mine']\n",
	} {
		d := parse(t, "a.toml", before)

		require.NoError(t, d.Revert(Add("a", "ours"), Earlier{"a": nil}))

		assert.Equal(t, after, string(d.Bytes()))
	}
}

func TestRemoveTakesATableWithThoseBelowIt(t *testing.T) {
	d := parse(t, "a.toml", "[s.a]\nx = 1\n\n[s.b]\nx = 2\n\n[s.b.env]\ny = 3\n\n# last\n[t]\n")

	require.NoError(t, d.Remove("s.b", Earlier{"s": nil}))

	assert.Equal(t, "[s.a]\nx = 1\n\n# last\n[t]\n", string(d.Bytes()))
}

func TestWhatCannotBeEditedNamesTheCause(t *testing.T) {
	for _, c := range []struct{ name, text, cause string }{
		{"a.json", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"a.json", "{\n\"a\": [1,\n]}", "line 2: no comma"},
		{"a.json", "[]", "must be an object"},
		{"a.json", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{"a.json", `{"permissions": {"deny": "Edit"}}`, `permissions.deny must be a list, not "Edit"`},
		{"a.toml", "permissions = 1", "permissions must hold further settings, not 1"},
		{"a.toml", "a = 1\nb = \n", "line 2"},
	} {
		d, err := Parse(c.name, []byte(c.text))
		if err == nil {
			err = d.Apply(Add("permissions.deny", "Bash"))
		}
		assert.ErrorContains(t, err, c.cause)
	}
}
