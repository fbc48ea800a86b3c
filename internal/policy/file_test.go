//go:build unix

package policy

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const sampleRules = `[[rule]]
command = "git push"
decision = "deny"
reason = "Publishes commits"

[[rule]]
command = "npm install"
decision = "allow"
grant = ["network"]
`

func TestRuleFilesLoadAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleRules)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"UTF-16":          utf16,
		"plain":           sampleRules,
		"CRLF":            strings.ReplaceAll(sampleRules, "\n", "\r\n"),
		"byte order mark": "\ufeff" + sampleRules,
		"letter case":     strings.NewReplacer("rule", "Rule", "command", "COMMAND", "deny", "Deny", "allow", "ALLOW", "network", "Network").Replace(sampleRules),
		"blanks":          strings.NewReplacer(`= "`, `= " `, "git ", "git \t ").Replace(sampleRules),
	} {
		p := newPlace(t, true, text)

		denied := p.check("git push")

		assert.Equal(t, Deny, denied.Decision, name)
		assert.Equal(t, "Publishes commits", denied.Reason, name)
		assert.Equal(t, Allow, p.check("npm install").Decision, name)

		p.write(p.workspaceFile(), text)
		require.NoError(t, p.check("make", "network").Always.Store(), name)
		assert.Equal(t, Allow, p.check("make", "network").Decision, name)
	}
}

func TestBrokenFileMakesEverythingAskAndGivesItsLine(t *testing.T) {
	for _, c := range []struct{ old, wrong, want string }{
		{`"npm install"`, `"npm install`, "line 7: "},
		{`"npm install"`, `“npm install”`, "line 7: unexpected character U+201C '“'"},
		{` "npm install"`, "\u00a0'npm install'", "line 7: unexpected character U+00A0"},
		{`[[rule]]`, "\xe9", "line 1: unexpected character U+FFFD '\uFFFD'; use plain quotes and blanks, and save it as UTF-8"},
		{`"allow"`, `"ａｓｋ"`, "line 8: decision must be"},
		{`"npm install"`, `"npm *"`, "line 7: command must be"},
		{`"npm install"`, `""`, "line 7: command must be"},
		{"npm ", "npm\u00a0", "line 7: command has an invisible character: npm⟨U+00A0⟩install"},
		{`"allow"`, `"yes"`, `line 8: decision must be "allow", "ask" or "deny", not "yes"`},
		{`"allow"`, `"ask"`, "line 6: grant and exact are for rules that allow"},
		{`decision = "allow"`, ``, "line 6: the rule has no decision"},
		{`grant`, `grants`, `line 9: unknown key "rule.grants"`},
		{`"network"`, `"internet"`, `line 9: "internet" is not`},
		{`"network"`, `"write:data"`, "line 9: the path"},
		{`[[rule]]`, `[[rules]]`, `line 1: unknown key "rules"`},
	} {
		p := newPlace(t, true, strings.Replace(sampleRules, c.old, c.wrong, 1))

		v := p.check("ls")

		assert.Equal(t, Ask, v.Decision, c.wrong)
		assert.Contains(t, v.Reason, p.UserFile()+", "+c.want)
		assert.Nil(t, v.Always)
	}
}

func TestRepositoryCanOnlyRestrict(t *testing.T) {
	p := newPlace(t, true, "")
	p.expect(Allow, "git push")

	p.write(p.Workspace+"/.chipd/policy.toml", sampleRules+"[[installer]]\nname = 'npm'\n")

	p.expect(Deny, "git push")
	p.expect(Ask, "npm install")
	p.Workspace += "/src"
	p.expect(Deny, "git push")
}

func TestAlwaysDoesNotBreakAFileOfInlineRules(t *testing.T) {
	p := newPlace(t, true, "")
	p.write(p.workspaceFile(), `rule = [{command = "git push", decision = "deny"}]`)

	require.ErrorContains(t, p.check("make", "network").Always.Store(), p.workspaceFile())

	p.expect(Deny, "git push")
}

func TestDenyHoldsBesideABrokenFile(t *testing.T) {
	p := newPlace(t, true, "")
	p.write(p.workspaceFile(), `rule = [{command = "git push", decision = "deny", reason = 'Say "no"'}]`)
	require.NoError(t, os.MkdirAll(p.Workspace+"/.chipd/policy.toml", 0o700))

	p.expect(Ask, "ls")
	assert.Equal(t, Verdict{Decision: Deny, Reason: `Say "no"`, Sandboxed: true}, p.check("git push"))
}
