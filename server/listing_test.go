//go:build unix

package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// assertNamesEach checks that the result of a command is cut, and has the format with each number below 20.
func (ed *editor) assertNamesEach(command, format string) {
	ed.t.Helper()
	output := ed.useTool("execute", P{"command": command, "timeout": longWait, "max_bytes": 4096}).str("output")
	require.Contains(ed.t, output, " omitted ...]", command)
	for i := range 20 {
		assert.Contains(ed.t, output, fmt.Sprintf(format, i), command)
	}
}

func TestCutDiffOrSearchNamesEveryFile(t *testing.T) {
	needsProgram(t, "git")
	ed := newEditor(t)
	setUp := ed.Run(`git init -q . && mkdir old new && for i in $(seq 0 19); do seq 200 >old/f$i.c; done && cp old/* new && git add new &&
		for f in new/*; do seq 200 | sed 's/$/ return error;/' >$f; done`)
	require.Equal(t, "completed", setUp.Task.Status, setUp.Output)

	for _, command := range []string{"git diff", "git diff --exit-code", "diff -ru old new", "grep -rn return new", "head -n 99 new/*"} {
		ed.assertNamesEach(command, "new/f%d.c")
	}
}

func TestCutTreeNamesEveryTopEntry(t *testing.T) {
	needsProgram(t, "npm")
	ed := newEditor(t)
	var install func(dir, name, childFormat string, depth int)
	install = func(dir, name, childFormat string, depth int) {
		require.NoError(t, os.MkdirAll(ed.path(dir), 0o700))
		var needs []string
		for i := 0; i < 20 && depth > 0; i++ {
			child := fmt.Sprintf(childFormat, i)
			needs = append(needs, fmt.Sprintf(`%q: "1"`, child))
			install(dir+"/node_modules/"+child, child, "inner-%d", depth-1)
		}
		ed.write(dir+"/package.json", fmt.Sprintf(`{"name": %q, "version": "1.0.0", "dependencies": {%s}}`, name, strings.Join(needs, ",")))
	}
	install(".", "shop", "top-%d", 2)

	for _, unicode := range []string{"true", "false"} {
		ed.assertNamesEach("npm ls --all --offline --no-update-notifier --logs-max=0 --unicode="+unicode, " top-%d@")
	}
}
