package settings

import (
	"slices"
	"strconv"
)

// Agents keep hooks in groups: items such as {"matcher": "...", "hooks": [{"command": "..."}]}.
// People add to a group and tune its hooks, so the edit that adds one is known by its hook's command.

// hookCommands returns those of a group, and nil for any other value.
func hookCommands(group any) (commands []string) {
	table, _ := group.(map[string]any)
	hooks, _ := table["hooks"].([]any)
	for _, hook := range hooks {
		fields, _ := hook.(map[string]any)
		commands = append(commands, Encode(fields["command"]))
	}
	return commands
}

// findItem returns the path of the list that holds the edit's item, and the item's
// index or -1. For a hook that shares its group, the list is the group's, with a number in its path.
func (d *Document) findItem(e Edit) (path []string, index int) {
	path, items := keysOf(e.Path), d.Items(e.Path)
	own := hookCommands(e.Value)
	if len(own) != 1 || d.syntax != (jsonSyntax{}) {
		return path, slices.IndexFunc(items, func(item any) bool { return equal(item, e.Value) })
	}
	for i, group := range items {
		commands := hookCommands(group)
		switch at := slices.Index(commands, own[0]); {
		case at >= 0 && len(commands) == 1:
			return path, i
		case at >= 0:
			return append(path, strconv.Itoa(i), "hooks"), at
		}
	}
	return path, -1
}
