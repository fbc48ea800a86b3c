package bridge

import (
	"encoding/json"
	"os"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/rpc"
)

// splitMethod is the bridge's own, for a plugin that puts a command to its agent's rules, which go by single calls.
const splitMethod = "command/split"

// part is one call in a command.
type part struct {
	Text  string   `json:"text"`  // as it is written, with its variables and redirections
	Words []string `json:"words"` // expanded, or "" where only running would tell
}

func split(params map[string]json.RawMessage) json.RawMessage {
	var command string
	_ = json.Unmarshal(params["command"], &command) // anything but a text has no calls
	return rpc.Marshal(partsOf(command))
}

// partsOf takes a text that does not parse line by line, since a shell runs what stands before the mistake.
func partsOf(command string) []part {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	parts := []part{}
	if err != nil {
		lines := strings.Split(strings.TrimSpace(command), "\n")
		if len(lines) == 1 {
			return []part{{lines[0], strings.Fields(lines[0])}}
		}
		for _, line := range lines {
			parts = append(parts, partsOf(line)...)
		}
		return parts
	}
	config := &expand.Config{Env: expand.ListEnviron(os.Environ()...)}
	for node := range syntax.Preorder(file) {
		statement, _ := node.(*syntax.Stmt)
		if statement == nil {
			continue
		}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			end, words := call.End().Offset(), make([]string, len(call.Args))
			for _, redirect := range statement.Redirs {
				end = max(end, redirect.Word.End().Offset())
			}
			for i, word := range call.Args {
				if !substitutesProcess(word) {
					words[i], _ = expand.Literal(config, word)
				}
			}
			parts = append(parts, part{command[call.Pos().Offset():end], words})
		}
	}
	return parts
}

// substitutesProcess finds <(...), for which expanding has no error.
func substitutesProcess(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		if _, ok := node.(*syntax.ProcSubst); ok {
			return true
		}
	}
	return false
}
