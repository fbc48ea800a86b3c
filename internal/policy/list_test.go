//go:build unix

package policy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/paths"
)

func (p place) list() (listed []Listed, texts []string) {
	listed, err := p.List()
	require.NoError(p.t, err)
	for _, rule := range listed {
		texts = append(texts, rule.Text)
	}
	return listed, texts
}

func TestListWordsWhatCountsOfEachFile(t *testing.T) {
	p := newPlace(t, true, sampleRules+"[sandbox]\nnetwork = true\nwrite = ['~/data']\n")
	p.write(p.Workspace+"/.chipd/policy.toml", rulesFor("allow", "", "sh")+rulesFor("ask", "", "make")+"[sandbox]\nhide = ['.env']\nwrite = ['/']\n")
	require.NoError(t, p.check("docker ps", "unsandboxed").Always.Store())

	listed, texts := p.list()

	assert.Equal(t, []string{
		"Ask before `make`", "Hide .env",
		"Deny `git push`: Publishes commits", "Let `npm install`, with any arguments, use the network",
		"Let every command use the network", "Let every command write to ~/data",
		"Let exactly `docker ps` run outside the sandbox",
	}, texts)
	for i, rule := range listed {
		assert.Equal(t, i == len(listed)-1, rule.Removable, rule.Text)
	}
}

func TestRemoveLeavesTheRestOfTheFileAsItIsWritten(t *testing.T) {
	const before, after = "# mine\r\n[[installer]]\r\nname = 'go' # for now\r\n\r\n", "# never\r\n[[rule]]\r\ncommand   = 'curl'\r\ndecision = 'deny'\r\n"
	const answer = "[[rule]]\r\ncommand = 'git fetch'\r\ndecision = 'allow'\r\ngrant = [\r\n  'network',\r\n]\r\n\r\n"
	p := newPlace(t, true, "")
	p.write(p.workspaceFile(), before+answer+answer+after)
	listed, _ := p.list()
	require.Len(t, listed, 3)

	require.NoError(t, p.Remove(listed[1]))

	left, _ := os.ReadFile(p.workspaceFile())
	assert.Equal(t, before+after, string(left))
	remaining, _ := p.list()
	assert.Equal(t, []Listed{listed[0], listed[2]}, remaining, "the ids stay")
}

func TestRemoveRefusesAnAnswerThatItCannotCutOut(t *testing.T) {
	const inline = `rule = [{command = "ls", decision = "allow"}, {command = "curl", decision = "deny"}]`
	for _, text := range []string{inline, "\ufeff" + inline} {
		p := newPlace(t, true, "")
		p.write(p.workspaceFile(), text)
		listed, _ := p.list()

		require.ErrorContains(t, p.Remove(listed[0]), "edit "+p.workspaceFile())

		left, _ := os.ReadFile(p.workspaceFile())
		assert.Equal(t, text, string(left))
	}
}

// The answers in testdata/v1 were stored by the first release, for these paths.
func TestRulesAndAnswersOfTheFirstReleaseHold(t *testing.T) {
	if paths.Resolve("/home/user/project") != "/home/user/project" {
		t.Skip("a link is on the way to the workspace, which gives its file another name")
	}
	p := place{For("/home/user/project", func(name string) string { return map[string]string{"HOME": "/home/user"}[name] }, true), t}
	p.rulesFolder = filepath.Join(t.TempDir(), "chipd")
	require.NoError(t, os.CopyFS(p.rulesFolder, os.DirFS("testdata/v1")))

	p.expect(Deny, "terraform destroy")
	assert.Equal(t, "Publishes commits", p.check("git push").Reason)
	p.expect(Allow, `npm i x⏎git fetch --all⏎curl -o "it's" 'https://example.com/a?b'`, "network")
	p.expect(Allow, "docker compose up\ndocker compose up -d", "unsandboxed")
	p.expect(Allow, "make export\ngit add . && git commit -m y", "write:~/data")
	p.expect(Allow, "make report", "write:~/reports/")
	p.expect(Ask, "curl https://example.com\nmake export", "network")
	p.Sandbox = false
	p.expect(Allow, "npm run lint -- --fix\nmkdir -p out")
	p.expect(Ask, "npm run build\nmkdir -p out more")

	listed, _ := p.list()
	for _, rule := range listed {
		if rule.Removable {
			require.NoError(t, p.Remove(rule))
		}
	}
	_, texts := p.list()
	assert.Len(t, texts, 3, "the user's own rules are left")
	p.expect(Ask, "npm run lint")
}
