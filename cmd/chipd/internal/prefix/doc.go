// Package prefix is Claude Code's shell prefix: the program to which it hands each command, hook
// and MCP server as one argument. A call of its Bash tool becomes a task. Anything else, and
// anything in doubt, runs as it would without chipd. docs/claude.md describes it.
//
// It starts for every command, so it does its job in init. Go initialises packages in the order of
// their names, and most of this program's wait for package strings. This one comes before all those,
// which saves a quarter of its start, for as long as it does without strings and whatever imports
// that: bufio, encoding/json, net, os/exec, path/filepath and chipd's own packages.
package prefix

// Name is what the program is called when it is the prefix.
const Name = "chipd-prefix"
