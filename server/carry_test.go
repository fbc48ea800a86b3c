//go:build unix

package server_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func newCarryingEditor(t *testing.T) *editor {
	ed := newEditor(t, P{"carryOver": true})
	ed.write("app/sub dir/file", "")
	return ed
}

func TestChatKeepsItsDirectoryAndVariables(t *testing.T) {
	for _, shell := range []string{"bash", "sh", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			needsProgram(t, shell)
			ed := newEditor(t, P{"carryOver": true, "shell": shell, "env": P{"GOES": "away"}})
			ed.write("app/sub dir/file", "")

			moved := ed.execute("cd 'app/sub dir'; export TWO='a\nb'; LOCAL=1; unset GOES; echo moved; exit 3")
			next := ed.execute(`pwd; echo "$TWO|$LOCAL|$GOES"`)

			assert.Equal(t, "cwd exit_code=3 success=false", moved.shape())
			assert.Equal(t, "moved", moved.str("output"))
			assert.Equal(t, ed.path("app/sub dir"), moved.str("cwd"))
			assert.Equal(t, ed.path("app/sub dir")+"\na\nb||", next.str("output"))
			assert.Equal(t, moved.str("cwd"), next.str("cwd"))
			assert.Equal(t, ed.workspace+"|away", ed.Run(`echo "$PWD|$TWO$GOES"`, P{"chatId": "other"}).Output)
		})
	}
}

func TestChatsDirectoryCanBeReadAndReset(t *testing.T) {
	ed := newCarryingEditor(t)
	directory := func(reset bool) string {
		return editortest.Result[wire.Directory](ed.Send("chat/directory", P{"chatId": ed.Chat, "reset": reset})).Cwd
	}
	assert.Empty(t, directory(false))

	ed.execute("cd app; export A=1")
	assert.Equal(t, ed.path("app"), directory(false))

	assert.Empty(t, directory(true))
	assert.Equal(t, ed.workspace+"1", ed.execute(`echo "$PWD$A"`).str("output"))
}

func TestNothingIsCarriedWithoutTheOption(t *testing.T) {
	ed := newEditor(t)

	assert.NotContains(t, ed.execute("cd /; export A=1").fields, "cwd")

	assert.Equal(t, ed.workspace, ed.Run(`echo "$PWD$A"`).Output)
}

func TestBackgroundAndStoppedCommandsCarryNothing(t *testing.T) {
	ed := newCarryingEditor(t)
	const change = "cd app; export A=1; "
	gate, open := ed.gate("../go")
	ed.Finish(change + "true")
	ed.Cancel(ed.Run(change+"trap 'exit 0' TERM; echo up; sleep 600 & wait", P{"readyPattern": "up"}).Task.ID)
	ed.Run(change+"sleep 600", P{"timeoutMs": 100})
	moved := ed.Run(change+"echo up; "+gate, P{"readyPattern": "up"}).Task.ID
	ed.Do("task/background", P{"taskId": moved})
	open()
	ed.write("go", "")
	ed.AwaitFinishedChip(moved)

	assert.Equal(t, ed.workspace, ed.Run(`echo "$PWD$A"`).Output)
}

func TestCommandThatEndsAfterALaterOneHasStartedCarriesNothing(t *testing.T) {
	for later, want := range map[string]string{"cd blue; export B=1": "blue 1", "true": "", "sleep 600 &": ""} {
		t.Run(later, func(t *testing.T) {
			ed := newCarryingEditor(t)
			ed.write("blue/file", "")
			gate, open := ed.gate("go")
			slow := ed.Run(gate+"; cd app && export A=1", P{"waitMs": 0}).Task.ID
			ed.Run(later, P{"waitMs": nil})

			open()
			late := ed.useTool("process_output", P{"process_id": slow, "wait_timeout": longWait})

			assert.Contains(t, late.Text, "were not kept")
			assert.Equal(t, ed.path(want), ed.Run(`echo "$PWD" $A $B`).Output)
		})
	}
}

func TestCommandThatOutlastsItsWaitCarriesOverIfItIsStillTheLatest(t *testing.T) {
	ed := newCarryingEditor(t)
	gate, open := ed.gate("go")
	slow := ed.Run(gate+"; cd app; export A=1", P{"waitMs": 0}).Task.ID

	open()
	ed.AwaitFinishedChip(slow)

	assert.Equal(t, ed.path("app")+" 1", ed.Run(`echo "$PWD" $A`).Output)
}

func TestDashGoesBackToWhereTheChatWasAndNeverToWhereTheClientWas(t *testing.T) {
	for _, shell := range []string{"bash", "sh", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			needsProgram(t, shell)
			t.Parallel()
			s := newSite(t, false)
			s.write("src/a.log", "")
			s.write("it's\nweb/b.log", "")
			options := P{"carryOver": true, "shell": shell, "env": P{"OLDPWD": s.path("src")}}
			ed := s.editor(options)
			const back = "cd - >/dev/null 2>&1; pwd"

			assert.Equal(t, s.workspace, ed.Run(back).Output, "it has been nowhere")
			ed.Run("cd it*web")
			ed.Run("true")
			ed.Run("cd /", P{"cwd": s.path("src")})
			assert.Equal(t, s.workspace, ed.Run(back).Output)
			assert.Equal(t, s.path("it's\nweb"), ed.Run(back).Output)
			assert.Equal(t, s.workspace, ed.restarted(options).Run(back).Output)
		})
	}
}

func TestWorkdirIsForOneCommandAndRelativeToTheCarriedDirectory(t *testing.T) {
	ed := newCarryingEditor(t)
	ed.execute("cd app")

	there := ed.useTool("execute", P{"command": "pwd; cd /; export A=1", "workdir": "sub dir", "timeout": longWait})

	assert.Equal(t, ed.path("app/sub dir"), there.str("output"))
	assert.Equal(t, ed.path("app"), there.str("cwd"))
	assert.Equal(t, ed.path("app")+" 1", ed.Run(`echo "$PWD" $A`).Output)
}

func TestDeletedDirectoryRefusesOneCommandAndTheChatIsBackInTheWorkspace(t *testing.T) {
	ed := newCarryingEditor(t)
	ed.execute("cd app")
	require.NoError(t, os.RemoveAll(ed.path("app")))

	refused := ed.execute("touch ran")

	assert.True(t, refused.IsError)
	assert.Contains(t, refused.str("error"), ed.path("app"))
	assert.Equal(t, ed.workspace, refused.str("cwd"))
	assert.NoFileExists(t, ed.path("ran"))
	assert.Equal(t, ed.workspace, ed.execute("pwd").str("output"))
}

func TestDirectoryThatHasBecomeAFileCountsAsDeleted(t *testing.T) {
	ed := newCarryingEditor(t)
	ed.execute("cd app")
	require.NoError(t, os.RemoveAll(ed.path("app")))
	ed.write("app", "")

	assert.True(t, ed.execute("true").IsError)

	assert.Equal(t, ed.workspace, ed.execute("pwd").str("output"))
}

func TestCarriedSecretIsMaskedAlsoForCommandsThatDoNotGetIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	s.write("old", "kumquat-7f3a9c1e5b")
	s.write("new", "medlar-2d8e4b6a90")
	s.write("slow-shell", "#!/bin/sh\nuntil [ -e read ]; do sleep 0.02; done; export LATE=1; exec sh \"$@\"\n")
	s.env = append(s.env, "SHELL="+s.path("slow-shell"))
	carrying := s.editor(P{"carryOver": true})
	carrying.Run("export DEPLOY_TOKEN=$(cat old)")
	carrying.Run("export DEPLOY_TOKEN=$(cat new)")
	const command = "echo $LATE $(cat old) $(cat new)"

	assert.Equal(t, "[redacted] [redacted]", s.editor().Run(command).Output)

	late := s.editor(P{"loginEnv": true})
	start := late.SendStart(command)
	late.Cancel(carrying.StartInBackground("sleep 600").ID) // which overtakes only a start that is held up
	s.write("read", "")
	assert.Equal(t, "1 [redacted] [redacted]", editortest.Result[wire.Report](start).Output)
}

func TestCarriedSecretIsMaskedFromThenOnAndNeverStored(t *testing.T) {
	ed := newCarryingEditor(t)
	const secret = "kumquat-7f3a9c1e5b"
	ed.write("secret", secret)
	ed.Run("export DEPLOY_TOKEN=$(cat secret)")

	assert.Equal(t, "[redacted]", ed.Run("echo $DEPLOY_TOKEN").Output)
	ed.Run("unset DEPLOY_TOKEN")
	assert.Equal(t, "[redacted]", ed.Run("cat secret").Output)
	ed.assertNowhere(secret)
}

func TestRestartKeepsTheDirectoryAndRefusesOneCommandForTheLostVariables(t *testing.T) {
	options := P{"carryOver": true, "env": P{"GOES": "away", "BACK": "again"}}
	ed := newEditor(t, options)
	ed.write("app/value", "not-to-be-stored")
	ed.execute("cd app; export DB=$(cat value) BRIEF=1 BACK=changed; unset GOES")
	ed.execute("unset BRIEF; BACK=again")
	ed.assertNowhere("not-to-be-stored")
	ed = ed.restarted(P{})
	ed.Run("true") // a client that carries nothing over is not the one to be told
	ed = ed.restarted(options)

	refused := ed.execute("touch ran")
	next := ed.execute(`echo "$PWD" ${DB:-production}`)

	assert.True(t, refused.IsError)
	assert.Contains(t, refused.str("error"), "changes to DB, GOES, so nothing was run")
	assert.NoFileExists(t, ed.path("app/ran"))
	assert.Equal(t, ed.path("app")+" production", next.str("output"))
	assert.Equal(t, ed.path("app"), ed.restarted(options).Run("pwd").Output, "it is refused only once")
}

func TestClosedChatCarriesNothing(t *testing.T) {
	ed := newCarryingEditor(t)
	ed.Run("cd app; export A=1")

	ed.Do("chat/close", P{"chatId": ed.Chat})

	assert.Equal(t, ed.workspace, ed.Run(`echo "$PWD$A"`).Output)
}

func TestCarryingOverChangesNoCommandsResult(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	plain, carrying := s.editor(), s.editor(P{"carryOver": true})
	for _, command := range []string{
		"false", "exit 42", "set -e; false; echo not reached", "set -x; true", "set -u; echo $0 $#", "trap 'echo mine' EXIT; echo first",
		"echo 'unclosed", "nosuchprogram", "cat <<EOF\nheredoc\nEOF", "echo last # comment", "echo $LINENO\necho $LINENO", "exec echo replaced",
		"kill -TERM $$", `echo continued \`, "printf open",
	} {
		want := editortest.Result[wire.Report](plain.SendStart(command))
		got := editortest.Result[wire.Report](carrying.SendStart(command, P{"chatId": command}))

		assert.Equal(t, want.Output, got.Output, command)
		assert.Equal(t, outcome(want.Task), outcome(got.Task), command)
		assert.Equal(t, command, got.Task.Command)
	}
}
