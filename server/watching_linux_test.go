package server_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func init() {
	// It prints the text at the start and after each change in the current folder.
	actors["test watcher"] = func() {
		changes := watchFiles()
		for run := 1; ; run++ {
			fmt.Printf("run %d passed\n%s", run, os.Getenv("TEXT"))
			_, _ = unix.Read(changes, make([]byte, 4096))
		}
	}
	actors["fanotify watcher"] = func() {
		changes, _ := watchByFanotify() // the test has tried it
		fmt.Println("Watching for file changes.")
		_, _ = unix.Read(changes, make([]byte, 4096))
	}
	// As a program that reloads its settings does, it watches files beside its work.
	actors["reloading worker"] = func() {
		go actors["test watcher"]()
		for {
			time.Sleep(20 * time.Second)
		}
	}
}

func watchByFanotify() (fd int, err error) {
	fd, err = unix.FanotifyInit(unix.FAN_REPORT_FID|unix.FAN_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	return fd, unix.FanotifyMark(fd, unix.FAN_MARK_ADD, unix.FAN_MODIFY, unix.AT_FDCWD, os.TempDir())
}

func isWatching(chip wire.Chip) bool { return chip.Watching }

func TestWatcherIsWatchingAfterEachRun(t *testing.T) {
	editortest.Slow(t)
	for name, text := range map[string]string{"says so": "Waiting for file changes...\n", "ends its run": "built in 3ms\n", "is silent": ""} {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			id := ed.StartInBackground(named(t, "test watcher"), P{"env": P{"TEXT": text}}).ID
			ed.AwaitChip(id, isWatching)
			first := ed.Output(id)
			ed.Forget()

			ed.write("source", "changed")

			assert.True(t, first.Task.Watching)
			assert.Equal(t, "running", first.Task.Phase)
			ed.AwaitChip(id, func(chip wire.Chip) bool { return !chip.Watching })
			ed.AwaitOutput(id, "run 2")
			ed.Forget()
			if !ed.Output(id).Task.Watching {
				ed.AwaitChip(id, isWatching)
			}
		})
	}
}

// TypeScript 7 watches so.
func TestWatcherThatUsesFanotifyIsWatching(t *testing.T) {
	fd, err := watchByFanotify()
	if err != nil {
		t.Skip("no fanotify: ", err)
	}
	require.NoError(t, unix.Close(fd))
	ed := newEditor(t)

	id := ed.StartInBackground(named(t, "fanotify watcher")).ID

	ed.AwaitChip(id, isWatching)
}

func TestWatchModeEndsTheModelsWait(t *testing.T) {
	ed := newEditor(t)

	answer := ed.useTool("execute", P{"command": `TEXT='Watching for file changes.' ` + named(t, "test watcher"), "model_intent": "Testing", "timeout": "10m"})

	assert.Equal(t, "watching", answer.str("status"))
	assert.Contains(t, answer.str("output"), "run 1 passed")
}

func TestWatchersRunThatPassedIsASuccess(t *testing.T) {
	for summary, result := range map[string]string{"Found 0 errors": "passed", "Found 2 errors": "failed"} {
		t.Run(result, func(t *testing.T) {
			ed := newEditor(t)
			command := `TEXT='` + summary + `. Watching for file changes.' ` + named(t, "test watcher")

			first := ed.useTool("execute", P{"command": command, "timeout": longWait})
			ed.write("source", "changed")
			second := ed.readProcess(first.str("background_process_id"), "Found")

			assert.Equal(t, result == "passed", first.fields["success"], summary)
			assert.Regexp(t, "^watching, last run "+result, first.Text)
			assert.Regexp(t, "^watching, last run "+result, second.Text)
		})
	}
}

func TestWhatOnlyLooksLikeAWatcherIsNotWatching(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	ed.write("log", "Waiting for file changes\n")
	var ids []string
	for _, command := range []string{
		`cat log; sleep 600`,
		`tail -f log`,
		named(t, "reloading worker"),
		named(t, "test watcher") + ` & sleep 600`,
	} {
		ids = append(ids, ed.StartInBackground(command).ID)
		ed.AwaitOutput(ids[len(ids)-1], ".")
	}

	ed.Run("sleep 4") // longer than a silent watcher takes

	for _, id := range ids {
		task := ed.Output(id).Task
		require.Equal(t, "working", task.Status)
		assert.False(t, task.Watching, task.Command)
	}
}
