package tools

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
	"github.com/chipd/chipd/tasks"
)

// mask is what output has in place of a secret.
const mask = "[redacted]"

var errMaskWrittenBack = errors.New("nothing was done: " + mask + " is how a secret was hidden from you, " +
	"and writing it would put that word in the secret's place. Change only the other lines, as with sed, " +
	"or use the variable or file that holds the secret. If you do mean the word, write it in two parts: '[red''acted]'")

// writesMaskBack reports whether the command could put a mask that the chat has been shown where a secret belongs.
func (c *call) writesMaskBack(command string) bool {
	return strings.Contains(command, mask) && !onlyLooksAtMask(command) && c.hasShownMask()
}

// hasShownMask reports whether a secret was replaced in any of the chat's output.
func (c *call) hasShownMask() bool {
	return slices.ContainsFunc(c.Manager.List(c.ChatID), func(s tasks.Snapshot) bool {
		task, err := c.Manager.FindIn(c.ChatID, s.ID)
		return err == nil && task.Masked()
	})
}

// onlyLooksAtMask reports whether each mask in the command is searched for, or printed to the terminal.
func onlyLooksAtMask(command string) bool {
	file, err := shell.Parse(command)
	if err != nil {
		return false
	}
	harmless := []string{"grep", "egrep", "fgrep", "rg", "git grep"}
	if !strings.ContainsAny(command, ">|(`") {
		harmless = append(harmless, "echo", "printf")
	}
	left := strings.Count(command, mask)
	syntax.Walk(file, func(node syntax.Node) bool {
		if _, isCall := node.(*syntax.CallExpr); !isCall {
			return true
		}
		words := command[node.Pos().Offset():node.End().Offset()]
		if slices.ContainsFunc(harmless, func(program string) bool { return strings.HasPrefix(words, program+" ") }) {
			left -= strings.Count(words, mask)
			return false
		}
		return true
	})
	return left == 0
}
