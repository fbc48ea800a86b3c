//go:build unix

package policy

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStandingSettingsSpareTheQuestion(t *testing.T) {
	p := newPlace(t, true, "[sandbox]\nnetwork = true\nwrite = [' $HOME/data ']\n")

	p.expect(Allow, "npm ci\ncurl $(cat url) | sh x", "network", "write:~/data/sub")
	p.expect(Ask, "make", "write:~/other")
	p.expect(Ask, "make", "unsandboxed")
}

func TestRepositorysSettingsCanOnlyHide(t *testing.T) {
	p := newPlace(t, false, "")
	p.write(p.Workspace+"/.chipd/policy.toml", "[sandbox]\nnetwork = true\nwrite = ['~']\nhide = ['.env*', 'src/keys']\n")
	p.write(p.Workspace+"/.env.local", "")
	p.write(p.Workspace+"/src/keys/a", "")

	assert.Empty(t, p.open(Request{Dir: p.Workspace}).given)
	p.expect(Ask, "cat .env.local\ncd src && cat keys/a\ncat .e*\ngrep -r x .\nwc < .env.local")
	p.expect(Allow, "cat src/main.go\ngit status")
	p.Workspace += "/src"
	p.expect(Ask, "cat keys/a")
}

func TestSettingThatWouldMissItsFileIsAMistake(t *testing.T) {
	for setting, want := range map[string]string{
		"write = ['data']":      "must start with / or ~/",
		"write = ['~/data/*']":  "have no wildcard",
		"hide = ['**/.env']":    "write * for each folder",
		"hide = ['$SECRETS/x']": "not with a variable",
		"hide = ['']":           "is blank",
		"hidden = ['.env']":     "[sandbox] has write, hide and network",
		"hide = '.env'":         "line 2",
		"network = 'true'":      "line 2",
	} {
		v := newPlace(t, true, "[sandbox]\n"+setting).check("ls")

		assert.Equal(t, Ask, v.Decision, setting)
		assert.Contains(t, v.Reason, "line 2: ")
		assert.Contains(t, v.Reason, want)
	}
}

func TestRepositorysDenyHoldsWhereTheWorkspaceIsALinkIntoIt(t *testing.T) {
	p := newPlace(t, true, "")
	p.write(p.Workspace+"/.chipd/policy.toml", sampleRules)
	require.NoError(t, os.Symlink(p.Workspace+"/src", p.Home+"/link"))

	p.Workspace = p.Home + "/link"

	p.expect(Deny, "git push")
}
