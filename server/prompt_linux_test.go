package server_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
)

func init() {
	actors["file watcher"] = func() {
		watchFiles()
		listenForKey(os.Getenv("TEXT"))
	}
	// Its entries in /proc are closed to all but root, as those of su are.
	actors["closed asker"] = func() {
		if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
			panic(err)
		}
		actors["asker"]()
	}
}

// watchFiles returns a descriptor that can be read once a file in the current folder has been written.
func watchFiles() int {
	changes, err := unix.InotifyInit()
	if err == nil {
		_, err = unix.InotifyAddWatch(changes, ".", unix.IN_CLOSE_WRITE)
	}
	if err != nil {
		panic(err)
	}
	return changes
}

func TestFileWatcherWaitsForInputOnlyAfterAQuestion(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	watch := func(text string) string {
		return ed.StartInBackground(named(t, "file watcher"), P{"env": P{"TEXT": text}}).ID
	}
	status, hidden, question := watch("Watch Usage: Press w to show more."), watch("\x1b[?25lpress q to quit\r\n"), watch("Use another port (Y/n) ")

	ed.assertNeverAsks(status, "Usage")
	ed.assertNeverAsks(hidden, "quit")
	assert.Equal(t, "Use another port (Y/n)", ed.promptOf(question).Text)
}

func TestReaderThatProcDoesNotShowIsAPrompt(t *testing.T) {
	ed := newEditor(t)
	assert.Equal(t, "Name:", ed.promptOf(ed.StartInBackground(named(t, "closed asker")).ID).Text)
}
