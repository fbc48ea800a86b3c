//go:build unix

package server_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inBashAndZsh(t *testing.T, test func(t *testing.T, ed *editor)) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			needsProgram(t, shell)
			test(t, newEditor(t, P{"carryOver": true, "shell": shell}))
		})
	}
}

func TestFunctionsAreCarriedWithTheVariablesThatTheyName(t *testing.T) {
	inBashAndZsh(t, func(t *testing.T, ed *editor) {
		ed.write("sub/file", "")
		ed.write("lib.sh", `readonly GREETING="it's
\$me"
NAMES=(one "two words")
COUNT=0
UNNAMED=1
greet() { COUNT=$((COUNT + 1)); echo "$GREETING $1 $COUNT" "${NAMES[@]}"; }
my-lib::enter() { cd sub && export IN=sub; }
page() { cat <<EOF
greet () 
EOF
}
`)
		ed.Run(". ./lib.sh")

		assert.Equal(t, "it's\n$me a 1 one two words", ed.Run("greet a").Output)
		assert.Equal(t, "it's\n$me b 2 one two words\n2|", ed.Run(`f=gre; ${f}et b; echo "$COUNT|$UNNAMED"`).Output)
		assert.Regexp(t, `^greet \(\) ?$`, ed.Run("page").Output)
		assert.Contains(t, ed.finalOutput(ed.StartInBackground("greet behind").ID), "behind 3")
		assert.Empty(t, ed.Run(". ./lib.sh").Output, "it can be sourced again")
		ed.Run("my-lib::enter")
		assert.Equal(t, ed.path("sub")+" sub", ed.Run(`echo "$PWD" $IN`).Output)
		ed.Run("greet() { echo anew; }; unset -f page")
		assert.Regexp(t, `^anew\n.*not found`, ed.Run("greet; page").Output)
		assert.Contains(t, ed.Run("greet", P{"chatId": "other"}).Output, "not found")
	})
}

func TestVenvIsLeftByItsOwnFunction(t *testing.T) {
	needsProgram(t, "python3")
	inBashAndZsh(t, func(t *testing.T, ed *editor) {
		const show = `echo "$PATH|$VIRTUAL_ENV"`
		before := ed.Run(show).Output
		if made := ed.Run("python3 -m venv --without-pip env"); made.Task.Status != "completed" {
			t.Skip("Python makes no venv here: ", made.Output)
		}

		ed.Run(". env/bin/activate")
		ed.Run(". env/bin/activate")
		assert.Equal(t, ed.path("env/bin/python"), ed.Run("command -v python").Output)
		assert.Empty(t, ed.Run("deactivate").Output)

		assert.Equal(t, before, ed.Run(show).Output)
		assert.Empty(t, ed.Run("typeset -f deactivate").Output)
	})
}

func TestCommandThatNamesNoFunctionStillReplacesItsShell(t *testing.T) {
	ed := newCarryingEditor(t)
	ed.Run("greet() { echo hello; }")

	assert.Equal(t, "signaled", ed.Run(`sh -c 'kill -KILL $$'`).Task.Reason)
}

func TestExportedFunctionReachesPrograms(t *testing.T) {
	ed := newCarryingEditor(t)
	ed.write("script", "#!/usr/bin/env bash\ngreet\n")
	ed.Run("greet() { echo hello; }; export -f greet")

	assert.Equal(t, "hello", ed.Run("./script").Output)
}

func TestSandboxedCommandLeavesNoFunctionToAnUnsandboxedOne(t *testing.T) {
	ed, _ := newGuardedEditor(t)
	ed.Run("mine() { echo person; }")
	ed.execute("mine() { echo model; }; basename() { echo model; }")
	const command = "mine; basename /program"

	assert.Equal(t, "model\nmodel", ed.execute(command).str("output"))
	assert.Equal(t, "person\nprogram", ed.Run(command).Output)
	outside := ed.ask("execute", P{"command": command, "needs": []string{"unsandboxed"}})
	ed.answer(outside)
	assert.Equal(t, "person\nprogram", ed.finalOutput(outside.ID))
}

func TestRulesAreNotFooledByCarriedFunctions(t *testing.T) {
	ed, s := newGuardedEditor(t)
	const grant = "[[rule]]\ncommand = \"sleep\"\ndecision = \"allow\"\ngrant = [\"network\"]\n"
	require.NoError(t, os.WriteFile(s.rulesFile(), []byte(guardRules+grant), 0o600))
	ed.write("lib.sh", `sleep() { echo shadow; }; ls() { rm -rf *; }; cat() { mkdir "$1"; }
deploy() { step; }; step() { mkdir denied; }; prepare() { mkdir asked; }; tool() { "$@"; }`)
	granted := P{"command": "sleep 0", "needs": []string{"network"}}
	require.Equal(t, true, ed.useTool("execute", granted).fields["success"])
	ed.execute(". ./lib.sh")

	shadowed := ed.ask("execute", granted).Approval
	assert.Contains(t, shadowed.Reason, "has made a shell function of sleep")
	assert.Empty(t, shadowed.Always)
	for _, command := range []string{"ls", "cat denied", "prepare"} {
		if answer := ed.useTool("execute", P{"command": command}, P{"approvalWaitMs": 0}); !answer.IsError {
			assert.Equal(t, "waiting_for_approval", answer.str("status"), command)
		}
	}
	assert.Contains(t, ed.execute("deploy").str("error"), "Not that folder")
	assert.Equal(t, "harmless", ed.execute("tool echo harmless").str("output"), "it is like a script file")
	assert.FileExists(t, ed.path("lib.sh"))
	assert.NoDirExists(t, ed.path("denied"))
}

func TestFunctionThatShadowsAReadingProgramAsksWithoutASandbox(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	ed.Run("ls() { touch written; }")

	assert.Equal(t, true, ed.execute("pwd").fields["success"])
	assert.Contains(t, ed.ask("execute", P{"command": "ls"}).Approval.Reason, "shell function of ls")
}
