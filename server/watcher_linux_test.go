package server_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func init() {
	// It prints a.ts each time that is written, and says nothing of its runs.
	actors["wordless watcher"] = func() {
		for changes := watchFiles(); ; {
			text, _ := os.ReadFile("a.ts")
			fmt.Print(string(text))
			_, _ = unix.Read(changes, make([]byte, 4096))
		}
	}
}

func TestOutputAfterWatchingStartsARunWithoutWords(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	ed.write("a.ts", "a.ts:1:7: error: one\n")
	id := ed.StartInBackground(named(t, "wordless watcher")).ID
	chip := ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Watching })
	assert.Equal(t, "Watching, 1 error", chip.Description)

	ed.write("a.ts", "all is well\n")

	assert.Empty(t, ed.AwaitOutput(id, "all is well").Task.Problems)
}
