//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func (p *place) start(args ...string) (taskID string) {
	p.t.Helper()
	stdout, stderr, status := p.commandLine(append([]string{"start"}, args...)...)
	require.Zero(p.t, status, stderr)
	return strings.TrimSuffix(stdout, "\n")
}

func TestHostStaysForAStartedTaskAndWhatItLeaves(t *testing.T) {
	p := newHostPlace(t)
	id := p.start("--linger", "0s", "("+untilReleased+"; touch finished) & echo $((6 * 7))00")
	host := p.hostPID()

	assert.Equal(t, "4200\n", p.followLog(id).rest())
	assert.True(t, editortest.Alive(host))
	p.release()

	editortest.AwaitGone(t, host)
	assert.FileExists(t, p.workspace+"/finished")
	assert.Len(t, p.hostPIDs(), 1)
}

func TestStartTakesWordsAndAChat(t *testing.T) {
	p, editor := placeWithEditor(t)
	below := p.at("sub")

	editor.AwaitFinishedChip(below.start("--chat", "chat", "printf", "%s|", "a b", "$HOME", "--chat"))

	attachment := editor.Prepare().Attachments[0]
	assert.Equal(t, "a b|$HOME|--chat|", attachment.Output)
	assert.Equal(t, below.workspace, attachment.Task.Cwd)
}

func TestAttachAnswersAPasswordAndLeavesTheTaskRunning(t *testing.T) {
	p := newHostPlace(t)
	id := p.start(`read -rsp 'Password: ' p; echo; echo "${#p} long, $(stty size)"; echo "was $p"; read; stty size`)
	w := p.inWindow(70, true, "attach", id[:4])
	w.await(`Password:`)

	w.press("s3crét-words\r")
	w.await(`12 long, 24 70\nwas`)
	w.press("\x1d")

	assert.Zero(t, w.status())
	w.await(`Task ` + id + `: working`)
	assert.Equal(t, w.modes, w.currentModes())
	_, _, status := p.piped("\n", "attach", id)
	assert.Zero(t, status)
	log := p.followLog(id).rest()
	assert.Contains(t, log, "was [redacted]")
	assert.Contains(t, log, "40 120", "it has its own size again")
}

func TestSecretTypedKeyByKeyThroughAttachIsInNoLog(t *testing.T) {
	p := newHostPlace(t)
	const secret = "zq-vexing-jackdaw"
	id := p.start(`read -erp 'Enter your API key: ' a; echo "got=$a"`)
	w := p.inWindow(80, true, "attach", id)
	w.await(`API key:`)

	for i, key := range secret {
		w.press(string(key))
		w.await(`API key: ` + secret[:i+1]) // the person sees it
		log, _, _ := p.commandLine("logs", id)
		require.Equal(t, "Enter your API key: [redacted]", strings.TrimSpace(log))
	}
	w.press("\r")

	assert.Zero(t, w.status())
	assert.Equal(t, "Enter your API key: [redacted]\ngot=[redacted]\n", p.followLog(id).rest())
}

func TestAttachPassesCtrlCAndEndsWithTheTask(t *testing.T) {
	p := newHostPlace(t)
	w := p.inWindow(80, true, "attach", p.start(`echo going; exec sleep 300`))
	w.await(`going`)

	w.press("\x03")

	assert.Zero(t, w.status())
	w.await(`failed \(SIGINT\)`)
	assert.Equal(t, w.modes, w.currentModes())
}
