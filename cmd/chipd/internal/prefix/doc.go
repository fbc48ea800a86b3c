// Package prefix is Claude Code's shell prefix: the program to which it hands each command, hook
// and MCP server as one argument. A call of its Bash tool becomes a task. Anything else, and
// anything in doubt, runs as it would without chipd. docs/claude.md describes it.
//
// It starts for every command, so it does its job in init. That comes before most of the program's
// other packages for as long as this one imports none that needs os and sorts after it, such as
// os/exec, path/filepath, net or any of chipd's own.
package prefix

// Name is what the program is called when it is the prefix.
const Name = "chipd-prefix"
