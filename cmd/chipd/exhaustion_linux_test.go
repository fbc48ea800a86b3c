package main

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func TestStartIsRefusedWhileEnoughDescriptorsRemainToServeTheRest(t *testing.T) {
	t.Parallel()
	cmd := newPlace(t).chipd("serve")
	sh, err := exec.LookPath("sh")
	require.NoError(t, err)
	cmd.Path, cmd.Args = sh, append([]string{"sh", "-c", `ulimit -n 128 && exec "$@"`, "sh"}, cmd.Args...)
	server := editortest.Spawn(t, cmd)
	server.Initialize()

	var started []string
	for {
		call := server.SendStart("seq 20000; exec sleep 600", P{"background": true, "readyPattern": "^20000$"})
		if call.Reply().Error != nil {
			assert.Contains(t, call.Refusal().Message, "ulimit -n")
			break
		}
		started = append(started, editortest.Result[wire.Report](call).Task.ID)
	}

	require.Greater(t, len(started), 16)
	for _, id := range started {
		assert.Regexp(t, `(?s)^1\n2\n.*\n20000$`, server.Output(id).Output)
	}
	assert.Equal(t, "cancelled", server.Cancel(started[0]).Status)
	assert.Equal(t, "again", server.Run("echo again").Output)
	assert.NotContains(t, server.Stderr(), "level=WARN")
}

func TestResultThatCannotBeReadForLackOfDescriptorsStaysPending(t *testing.T) {
	t.Parallel()
	server := newPlace(t).serve()
	id := server.Finish("seq 100000").TaskID
	var usual unix.Rlimit
	require.NoError(t, unix.Prlimit(server.PID(), unix.RLIMIT_NOFILE, nil, &usual))
	require.NoError(t, unix.Prlimit(server.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: usual.Max}, nil))

	prepare := server.Send("attachments/prepare", P{"chatId": server.Chat, "lease": true}).Refusal()
	read := server.Send("task/read", P{"taskId": id}).Refusal()
	consumed := server.Output(id, P{"consume": true})
	require.NoError(t, unix.Prlimit(server.PID(), unix.RLIMIT_NOFILE, &usual, nil))

	assert.Contains(t, prepare.Message, "too many open files")
	assert.Contains(t, read.Message, "too many open files")
	assert.Contains(t, consumed.Output, "[... ")
	assert.Regexp(t, `(?s)\n1\n2\n.*\n100000\n`, server.Prepare().Text)
}

func TestServerEndsOnSIGTERMInTheMiddleOfASearch(t *testing.T) {
	t.Parallel()
	server := newPlace(t).serve()
	id := server.Run(`head -c 8000000 /dev/zero | tr '\0' a | fold -w 4000`, P{"terminal": false}).Task.ID
	search := server.Send("task/read", P{"taskId": id, "pattern": `[a-z]{0,900}[a-z]{0,900}[a-z]{0,900}[0-9]`})
	require.Len(t, server.Tasks(), 1)
	require.False(t, search.Answered())

	server.Signal(syscall.SIGTERM)

	assert.Equal(t, 0, server.Wait())
}

func TestWorkspaceThatTakesAllTheTasksItCanLeavesSomeToOthers(t *testing.T) {
	p := newHostPlace(t)
	greedy := editortest.Spawn(t, afterLine("ulimit -n 128", p.at("greedy").chipd("serve", "--shared")))
	greedy.Initialize(P{"initializationOptions": P{"killGraceMs": 200}})
	for {
		if call := greedy.SendStart("sleep 300", P{"background": true, "waitMs": 0}); call.Reply().Error != nil {
			require.Contains(t, call.Refusal().Message, "ulimit -n")
			break
		}
	}

	assert.Equal(t, "fine", p.at("other").serve("--shared").Run("echo fine").Output)
}
