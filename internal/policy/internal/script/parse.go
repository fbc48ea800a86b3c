package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

// parse corrects the parser where bash reads otherwise: a carriage return is
// no blank, and a backslash at the end of a comment joins no lines.
func parse(command string) (*syntax.File, error) {
	command = strings.ReplaceAll(command, "\r", "␍")
	for range maxDepth {
		file, err := shell.Parse(command, syntax.KeepComments(true))
		if err != nil {
			return nil, err
		}
		comments := continuedComments(file)
		if len(comments) == 0 {
			return file, nil
		}
		start := slices.Min(comments)
		command = command[:start] + strings.Replace(command[start:], "\\\n", " \n", 1)
	}
	return nil, errTooInvolved
}

// continuedComments returns the offsets of the comments that swallowed their line's end.
func continuedComments(file *syntax.File) (offsets []uint) {
	for node := range syntax.Preorder(file) {
		var comments []syntax.Comment
		switch node := node.(type) {
		case *syntax.Comment:
			comments = append(comments, *node)
		case *syntax.Stmt: // the walk visits only the first of those that follow it
			comments = node.Comments
		}
		for _, comment := range comments {
			if strings.HasSuffix(comment.Text, "\\\n") {
				offsets = append(offsets, comment.Hash.Offset())
			}
		}
	}
	return offsets
}
