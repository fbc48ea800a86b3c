package problems

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

// directories returns the folders that the command may have been in, the last first.
func (f *files) directories() []string {
	const most = 8
	dirs := []string{f.command.Dir}
	parsed, err := shell.Parse(f.command.Text)
	if err != nil {
		return dirs
	}
	for node := range syntax.Preorder(parsed) {
		word := directoryArgument(node)
		if word == nil || len(dirs) == most {
			continue
		}
		name, known := shell.Value(word, f.command.Env)
		// A subshell's cd is undone, so the next may start from any earlier folder.
		from := slices.IndexFunc(dirs, func(dir string) bool { return f.isDir(join(dir, name)) })
		if known && from >= 0 {
			dirs = slices.Insert(dirs, 0, join(dirs[from], name))
		}
	}
	return dirs
}

// directoryArgument returns the folder in "cd DIR" and "make -C DIR", or nil.
func directoryArgument(node syntax.Node) *syntax.Word {
	call, ok := node.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	if program := call.Args[0].Lit(); program == "cd" || program == "pushd" {
		return call.Args[len(call.Args)-1]
	}
	for i, word := range call.Args[:len(call.Args)-1] {
		if slices.Contains([]string{"-C", "--prefix", "--cwd", "--dir"}, word.Lit()) {
			return call.Args[i+1]
		}
	}
	return nil
}

func join(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// EndsIn reports whether a command is the earlier one after some other steps, as
// "sed -i … && tsc" is after "tsc", and those lead to no other folder.
func EndsIn(command, earlier string) bool {
	steps, found := strings.CutSuffix(strings.TrimSpace(command), strings.TrimSpace(earlier))
	steps = strings.TrimRight(steps, " \t")
	if !found || !strings.HasSuffix(steps, "&&") && !strings.HasSuffix(steps, ";") && !strings.HasSuffix(steps, "\n") {
		return false
	}
	words := shell.Words(steps)
	return !words["cd"] && !words["pushd"]
}

// hidesExitCode recognises a command that exits with 0 although its tool has
// failed, as "tsc | head", "tsc || true" and "tsc; echo $?" do.
func hidesExitCode(command string) bool {
	parsed, err := shell.Parse(command)
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(parsed) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op != syntax.AndStmt {
				return true
			}
		case *syntax.ParamExp:
			if node.Param != nil && node.Param.Value == "?" {
				return true
			}
		}
	}
	return false
}
