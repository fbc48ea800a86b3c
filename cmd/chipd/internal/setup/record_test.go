//go:build unix

package setup

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secret = "dummy-secret"

// stored returns the record's text, followed by what each of its strings holds as base64.
func (s *scratch) stored() string {
	data, err := os.ReadFile(s.recordPath())
	require.NoError(s, err)
	for _, word := range regexp.MustCompile(`[\w+/=]+`).FindAllString(string(data), -1) {
		decoded, _ := base64.StdEncoding.DecodeString(word)
		data = append(data, decoded...)
	}
	return string(data)
}

func TestRecordHoldsNoneOfTheUsersSecrets(t *testing.T) {
	const asJSON = `{"key": "` + secret + `", "mcpServers": {"chipd": {"env": {"A": "` + secret + `"}}, "other": {"args": ["` + secret + `"]}},
		"hooks": {"UserPromptSubmit": ["` + secret + `"]}, "permissions": {"allow": ["Bash(curl -u ` + secret + `)"]}, "last": "` + secret + `"}`
	files := map[string]string{"home/.codex/config.toml": "key = '" + secret + "'\n[features]\n[mcp_servers.other.env]\nA = '" + secret + "'\n"}
	for _, name := range []string{".claude.json", ".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"} {
		files["home/"+name] = asJSON
	}
	for _, agent := range Agents {
		s := newScratch(t, agent, files)
		s.User = true
		before := s.tree()

		s.apply()
		s.KeepShell, s.Program = true, "/bin/chipd"
		s.apply()

		assert.NotContains(t, s.stored(), secret)
		s.undo()
		assert.Equal(t, before, s.tree())
	}
}

// releasedSetup is what a run of "chipd setup" in version 0.1.0 found and left.
type releasedSetup struct {
	Agent         string
	User          bool
	Before, After map[string]string
	Record        string
}

func (r releasedSetup) restore(t *testing.T) (s *scratch, before map[string]string) {
	s = newScratch(t, Agents[slices.IndexFunc(Agents, func(a Agent) bool { return a.Name == r.Agent })], r.Before)
	s.User, before = r.User, s.tree()
	for path, text := range r.After {
		s.write(path, text)
	}
	s.writeRecord(strings.ReplaceAll(r.Record, "$ROOT", s.root))
	return s, before
}

func (s *scratch) writeRecord(text string) {
	require.NoError(s, os.MkdirAll(filepath.Dir(s.recordPath()), 0o700))
	require.NoError(s, os.WriteFile(s.recordPath(), []byte(text), 0o600))
}

func TestSetupsOfTheLastReleaseAreUndone(t *testing.T) {
	data, err := os.ReadFile("testdata/setups-0.1.0.json")
	require.NoError(t, err)
	var setups []releasedSetup
	require.NoError(t, json.Unmarshal(data, &setups))
	require.NotEmpty(t, setups)

	for _, released := range setups {
		s, before := released.restore(t)
		s.undo()
		assert.Equal(t, before, s.tree(), "at once")

		s, before = released.restore(t)
		require.Contains(t, s.stored(), secret)
		s.apply()
		assert.NotContains(t, s.stored(), secret)
		s.undo()
		assert.Equal(t, before, s.tree(), "after another setup")

		s, _ = released.restore(t)
		s.apply()
		for path := range released.Before {
			s.write(path, strings.Replace(s.tree()[path], secret, "changed", 1))
		}
		s.undo()
		for path, text := range released.Before {
			want, _ := parse(path, []byte(strings.Replace(text, secret, "changed", 1)))
			assert.Equal(t, want.Root(), peek(filepath.Join(s.root, path)).Root(), "after the user's edit")
		}
	}
}

func TestFailuresKeepTheirCause(t *testing.T) {
	s := newScratch(t, claude, nil)
	s.writeRecord("[}")
	_, err := s.Undo(false)
	assert.EqualError(t, err, "the record of an earlier setup is damaged; remove "+s.recordPath()+": invalid character '}' looking for beginning of value")

	s = newScratch(t, claude, nil)
	require.NoError(t, os.Symlink("nowhere", s.Project+"/.claude"))
	_, err = s.Apply(false)
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.Regexp(t, `cannot be written, and --undo takes back what was done so far: mkdir .*: file exists$`, err)
}
