// Package prefix is Claude Code's shell prefix: the program to which it hands each command, hook
// and MCP server as one argument. A call of its Bash tool becomes a task. Anything else, and
// anything in doubt, runs as it would without chipd. docs/claude.md describes it.
package prefix
