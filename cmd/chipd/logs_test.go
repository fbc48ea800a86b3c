//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// follower is a running "chipd logs -f", with stdout and stderr in one pipe.
type follower struct {
	*bufio.Reader
	t    *testing.T
	cmd  *exec.Cmd
	pipe *os.File
}

func (p *place) followLog(taskID string) follower {
	pipe, theirs, err := os.Pipe()
	require.NoError(p.t, err)
	defer theirs.Close()
	require.NoError(p.t, pipe.SetReadDeadline(time.Now().Add(editortest.Patience)))
	cmd := p.chipd("logs", "-f", taskID)
	cmd.Stdout, cmd.Stderr = theirs, theirs
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() {
		pipe.Close()
		_ = cmd.Process.Kill() // only a failed test has left it running
		_ = cmd.Wait()
	})
	return follower{bufio.NewReader(pipe), p.t, cmd, pipe}
}

func (f follower) expect(want string) {
	f.t.Helper()
	line, err := f.ReadString('\n')
	require.NoError(f.t, err)
	require.Equal(f.t, want+"\n", line)
}

func (f follower) rest() string {
	rest, err := io.ReadAll(f)
	require.NoError(f.t, err)
	require.NoError(f.t, f.cmd.Wait())
	return string(rest)
}

func TestFollowLosesNoLineOfAFlood(t *testing.T) {
	p, editor := placeWithEditor(t)
	const lines = 3*pageLines + 7
	task := editor.StartInBackground(fmt.Sprintf("stty -echo; printf 'Go?'; read; printf '\\r\\033[K'; seq %d", lines))
	f := p.followLog(task.ID)
	f.expect("chipd: the task is waiting for input: Go?")

	editor.Do("task/input", P{"taskId": task.ID, "text": "\n"})

	var want strings.Builder
	for i := range lines {
		fmt.Fprintln(&want, i+1)
	}
	whole := strings.SplitAfter(want.String(), "\n")
	assert.True(t, slices.Equal(whole, strings.SplitAfter(f.rest(), "\n")), "logs -f differs")
	printed, _, _ := p.commandLine("logs", task.ID)
	assert.True(t, slices.Equal(whole, strings.SplitAfter(printed, "\n")), "logs differs")
	assert.True(t, editor.AwaitFinishedChip(task.ID).Pending)
}

func TestFollowHoldsBackAnUnfinishedLine(t *testing.T) {
	p, editor := placeWithEditor(t)
	task := editor.StartInBackground(`printf 'first\n10%%'; read -n1; printf '\r100%%\n\033[0m'; sleep 60`)
	f := p.followLog(task.ID)
	f.expect("first")
	f.expect("chipd: the task is waiting for input: 10%")

	editor.Do("task/input", P{"taskId": task.ID, "text": "x"})

	f.expect("100%")
	editor.Cancel(task.ID)
	assert.Empty(t, f.rest())
}

func TestFollowKnowsOfAPromptThatCameOrWentSinceItsTaskWasListed(t *testing.T) {
	asked := &wire.Prompt{ID: "t-1"}
	for _, c := range []struct{ listed, since *wire.Prompt }{{nil, asked}, {asked, nil}} {
		watch := newTaskWatch(io.Discard)
		watch.noteChips(wire.Chat{Chips: []wire.Chip{{TaskID: "t", Prompt: c.since}, {TaskID: "other", Prompt: c.listed}}})
		watch.choose(wire.Task{ID: "t", Prompt: c.listed})

		_, prompt := watch.state()
		assert.Equal(t, c.since, prompt)
	}
}

func TestFollowEndsQuietlyWithItsReader(t *testing.T) {
	p, editor := placeWithEditor(t)
	task := editor.StartInBackground("echo once; sleep 60")
	f := p.followLog(task.ID)
	f.expect("once")

	f.pipe.Close()

	require.NoError(t, f.cmd.Wait())
	assert.Equal(t, "working", editor.Output(task.ID).Task.Status)
}

// pagedLog is a log by line number, read in pages of two lines. Only the first is final.
type pagedLog map[int]string

func (l pagedLog) printer(out io.Writer) *logPrinter {
	return newLogPrinter(bufio.NewWriter(out), func(from int) (page wire.Page, _ error) {
		for _, number := range slices.Sorted(maps.Keys(l)) {
			page.TotalLines, page.FinalLines = number, new(1)
			if number >= from && len(page.Lines) < 2 {
				page.Lines = append(page.Lines, wire.Line{Number: number, Text: l[number]})
			}
		}
		return page, nil
	})
}

func TestLogsSaysWhereLinesWereDropped(t *testing.T) {
	var out strings.Builder

	require.NoError(t, pagedLog{1: "a", 5: "b", 9: "c"}.printer(&out).printAll())

	assert.Equal(t, "a\n[... lines 2-4 were dropped from the log ...]\nb\n[... lines 6-8 were dropped from the log ...]\nc\n", out.String())
}

func TestFollowPrintsRedrawnLinesInOrderAtTheirFinalState(t *testing.T) {
	var out strings.Builder
	log := pagedLog{1: "gone", 2: "a: 1%", 3: "b: 1%", 4: "steady"}
	printer, now := log.printer(&out), time.Now()
	after := func(pause time.Duration) string {
		defer out.Reset()
		now = now.Add(pause)
		_, err := printer.printSteady(now)
		require.NoError(t, err)
		return out.String()
	}

	assert.Equal(t, "gone\n", after(0))
	log[2], log[3] = "a: done", "b: 50%"
	assert.Empty(t, after(steadyAfter))
	log[3] = "b: done"
	assert.Equal(t, "a: done\n", after(steadyAfter))
	assert.Equal(t, "b: done\nsteady\n", after(steadyAfter))
	log[4] = "changed after all"
	assert.Empty(t, after(steadyAfter)+after(steadyAfter))
	require.NoError(t, printer.printAll())
	assert.Equal(t, "changed after all\n", out.String())
}

func TestLookingAtALogTakesNoResultFromAnEditorThatStartsMeanwhile(t *testing.T) {
	p := newHostPlace(t)
	before := p.serve()
	id := before.Finish("seq 50000; exit 3").TaskID
	leaveHost(before)
	pager := p.followLog(id)
	pager.expect("1") // the rest does not fit the pipe

	editor := p.join()

	assert.True(t, editor.Chips()[0].Pending)
	assert.Equal(t, []string{id}, editor.Prepare().TaskIDs)
	assert.True(t, strings.HasSuffix(pager.rest(), "\n50000\n"))
}

func TestLogsHasWhatRunLeftOut(t *testing.T) {
	p, editor := placeWithEditor(t)
	for _, here := range []*place{p, p.at("sub")} {
		results, said, _ := here.piped("", "run", "--max-bytes", "2048", "seq 5000")
		require.NotContains(t, results, "\n2500\n")

		named := regexp.MustCompile(`"chipd logs (\w+)"`).FindStringSubmatch(said)

		require.NotNil(t, named, said)
		log, _, _ := here.commandLine("logs", named[1])
		assert.Equal(t, 5000, strings.Count(log, "\n"))
	}
	assert.Empty(t, allChats(editor))
}
