// Package agents holds all that chipd knows of other vendors' agents, in one table.
// Only how to edit an agent's settings lies elsewhere, in the package setup.
package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

// BesideShell is for a model that has a shell of its own too. It opens the description of execute,
// since some agents show the model no instructions.
const BesideShell = "Use execute, not your own shell, for servers, watchers, long jobs and programs that ask questions. " +
	"Keep your own shell for quick commands."

// Agent is a row of the table. A field is zero where the agent has no such thing.
type Agent struct {
	Name  string // of its program, if "chipd setup" takes it
	Title string

	Clients      []string      // the names that it gives itself over MCP
	ResultBudget int           // in bytes, below the size at which it cuts a result or moves it to a file
	LongestWait  time.Duration // below the time after which it gives up on a call
	OwnArguments []string      // what it adds to a tool's arguments, for itself

	// AsksPlainly tells by an MCP server's environment that a person gets even an empty form to accept.
	AsksPlainly func(getenv func(string) string) bool

	SessionMeta     string // the key in a call's _meta that names the conversation
	SessionVariable string // names the conversation with which it started, in an MCP server's environment
	CommandVariable string // is set for its commands, which inherit SessionVariable without being the agent
	SessionEvent    string // the hook event that tells of the current conversation, where calls do not
	PromptEvent     string // the hook event that can add to a prompt
	TurnEndEvent    string // the hook event that can show the user a line after a turn
	PowerShellHooks bool   // on Windows, it runs hooks in PowerShell

	HookVariable     string // is set for its hooks and for no other agent's; the next two need it
	BareContext      bool   // it takes a hook's additionalContext only at the top level
	ServerPerSession bool   // each conversation has an MCP server of its own, so SessionVariable stays true

	// Restriction tells of a mode that limits its shell, and that it does not apply to an MCP tool.
	Restriction func(Call) wire.Restriction
	// Wake returns the command that gives a conversation a prompt.
	Wake func(session, prompt string) []string

	// The sandbox keeps commands from writing all of these, and from reading the credentials.
	Folder         string   // of its settings, in a project and in the home folder
	FolderVariable string   // names another folder for the user's settings
	HomeVariable   string   // names another folder in which the user's Folder lies
	XDGName        string   // of the user's folders in XDG's places for settings and for data, which then has the Credentials
	ProjectFiles   []string // settings in a project, outside of Folder
	HomeFiles      []string // settings in the home folder, outside of Folder
	Credentials    []string // in the user's Folder
}

// Call is what an MCP server knows of the agent when that calls a tool.
type Call struct {
	Meta      map[string]any
	Arguments []string // of the agent's process; nil where the system does not tell
	Folder    string   // of the user's settings
	Session   string   // "" if only the host knows it
}

// Named returns the agent that has the Name, which must be in the table.
func Named(name string) Agent {
	return All[slices.IndexFunc(All, func(a Agent) bool { return a.Name == name })]
}

// OfClient returns the agent that gives itself the name over MCP, or the zero Agent.
func OfClient(name string) Agent {
	for _, a := range All {
		if slices.Contains(a.Clients, name) {
			return a
		}
	}
	return Agent{}
}

// OfHook returns the agent whose HookVariable is set, or the zero Agent.
func OfHook(getenv func(string) string) Agent {
	for _, a := range All {
		if getenv(a.HookVariable) != "" {
			return a
		}
	}
	return Agent{}
}

// IsSessionEvent reports whether the hook event is some agent's SessionEvent.
func IsSessionEvent(event string) bool {
	return event != "" && slices.ContainsFunc(All, func(a Agent) bool { return a.SessionEvent == event })
}

// IsPromptEvent reports whether the hook event is some agent's PromptEvent.
func IsPromptEvent(event string) bool {
	return event != "" && slices.ContainsFunc(All, func(a Agent) bool { return a.PromptEvent == event })
}

// IsTurnEndEvent reports whether the hook event is some agent's TurnEndEvent.
func IsTurnEndEvent(event string) bool {
	return event != "" && slices.ContainsFunc(All, func(a Agent) bool { return a.TurnEndEvent == event })
}

// UserFolder returns where the agent keeps the user's settings, when it runs with this environment.
func (a Agent) UserFolder(home string, getenv func(string) string) string {
	if a.XDGName != "" {
		return filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), a.XDGName)
	}
	return cmp.Or(getenv(a.FolderVariable), filepath.Join(cmp.Or(getenv(a.HomeVariable), home), a.Folder))
}

// userFolders has the usual folder too, which the agent uses when it is started
// without its variable. It leaves out one that has no absolute path.
func (a Agent) userFolders(home string, getenv func(string) string) []string {
	folders := slices.Compact([]string{filepath.Join(home, a.Folder), a.UserFolder(home, func(string) string { return "" }), a.UserFolder(home, getenv)})
	return slices.DeleteFunc(folders, func(folder string) bool { return a.Folder == "" || !filepath.IsAbs(folder) })
}

// Settings returns the paths by which any agent can be made to run something,
// in a project or for the user. They need not exist. The home folder is "" if unknown.
func Settings(project, home string, getenv func(string) string) (paths []string) {
	for _, a := range All {
		paths = slices.Concat(paths, below(project, a.Folder), below(project, a.ProjectFiles...),
			a.userFolders(home, getenv), below(home, a.HomeFiles...))
	}
	return paths
}

// Credentials returns the paths at which any agent keeps its login. They need not exist.
func Credentials(home string, getenv func(string) string) (paths []string) {
	for _, a := range All {
		folders := a.userFolders(home, getenv)
		for _, data := range append(below(home, ".local/share"), getenv("XDG_DATA_HOME")) {
			folders = append(folders, below(data, a.XDGName)...)
		}
		for _, folder := range folders {
			paths = append(paths, below(folder, a.Credentials...)...)
		}
	}
	return paths
}

func below(folder string, names ...string) (paths []string) {
	for _, name := range names {
		if folder != "" && name != "" {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}
