package sandbox

import (
	"cmp"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/agents"
)

func TestEachAgentsCredentialsAreHidden(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		for _, agent := range agents.All {
			if agent.Name == "" {
				continue
			}
			assert.NotEmpty(m, agent.Credentials, "say in the table where %s keeps its login", agent.Title)
			folders := []string{filepath.Join(m.home, agent.Folder)}
			if agent.XDGName != "" {
				folders = append(folders, filepath.Join(m.home, ".local/share", agent.XDGName))
			}
			if variable := cmp.Or(agent.FolderVariable, agent.HomeVariable); variable != "" {
				moved := filepath.Join(m.root, "moved", agent.Name)
				m.Env = append(m.Env, variable+"="+moved)
				if variable == agent.HomeVariable {
					moved = filepath.Join(moved, agent.Folder)
				}
				folders = append(folders, moved)
			}
			for _, folder := range folders {
				script := "cd " + folder + "; cat notes"
				m.put(folder + "/notes")
				for _, name := range agent.Credentials {
					m.put(filepath.Join(folder, name))
					script += "; cat " + name + " 2>/dev/null || true"
				}

				output, _, _ := m.run(script)

				assert.Equal(m, "original\n", output, "only the notes in %s can be read", folder)
			}
		}
	})
}
