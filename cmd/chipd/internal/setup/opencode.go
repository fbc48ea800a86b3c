package setup

import (
	"io/fs"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	plugin "github.com/chipd/chipd/editors/opencode"
	"github.com/chipd/chipd/internal/agents"
)

// There are no limits to carry over, since the plugin has opencode apply its own to each command.
var opencode = Agent{
	Agent: agents.Named("opencode"), edits: opencodeEdits, limits: func(Setup, *limits) {}, steps: func(Setup) []string { return nil },
	leavings: []string{".gitignore", "package.json", "package-lock.json", "bun.lock", "node_modules"},
}

// opencodeEdits carries nothing over between commands, since opencode's rules see only a command's own text.
func opencodeEdits(s Setup) []fileEdits {
	const entry = "chipd"
	args, purpose := append([]string{"bridge", "--guard"}, s.Flags...), ""
	if s.KeepShell {
		purpose = agents.BesideShell
	}
	files := []fileEdits{
		{path: s.file("chipd", "settings.json"), entry: entry, edits: []settings.Edit{
			settings.Set(entry+".command", s.Program), settings.Set(entry+".args", args), settings.Set(entry+".besideShell", purpose),
		}},
		{path: s.file("tui.json"), edits: []settings.Edit{settings.Add("plugin", "./chipd/tui.tsx")}},
	}
	names, _ := fs.Glob(plugin.Files, "*/*") // neither can fail, as the files are in this program
	for _, name := range names {
		text, _ := plugin.Files.ReadFile(name)
		files = append(files, ownFile(s.file(name), string(text)))
	}
	return files
}
