//go:build unix

package server_test

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func init() {
	// It prints its URL but listens only once it has been typed a line, and then reads on.
	actors["late server"] = func() {
		listener := listenOn("127.0.0.1:0")
		listener.Close()
		fmt.Printf("will be at \x1b[1mhttp://%s\x1b[m/app.\n", listener.Addr())
		_, _ = fmt.Scanln()
		defer listenOn(listener.Addr().String()).Close()
		_, _ = os.Stdin.Read(make([]byte, 1))
	}
	// It prints the text with its port for PORT, and does not listen between the files "crash" and "fixed".
	actors["restarting server"] = func() {
		for _, files := range [][2]string{{".", "crash"}, {"fixed", "never"}} {
			awaitFile(files[0])
			listener := listenOn("127.0.0.1:0")
			fmt.Println(strings.ReplaceAll(os.Getenv("TEXT"), "PORT", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)))
			awaitFile(files[1])
			listener.Close()
		}
	}
}

func awaitFile(name string) {
	for _, err := os.Stat(name); err != nil; _, err = os.Stat(name) {
		time.Sleep(20 * time.Millisecond)
	}
}

func listenOn(address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		panic(err)
	}
	return listener
}

// strangersURL is listened on, but not by any task.
func strangersURL(t *testing.T) string {
	listener := listenOn("127.0.0.1:0")
	t.Cleanup(func() { listener.Close() })
	return "http://" + listener.Addr().String() + "/"
}

func TestLineThatMatchesThePatternMakesATaskReady(t *testing.T) {
	ed := newEditor(t)
	for _, command := range []string{
		`echo starting; sleep 0.2; printf '\033[32mcompiled\033[m in 3 ms\n'`,
		`printf 'compiled in 3 ms'`,
		`echo compiled in 3 ms; seq 20000`,
	} {
		task := ed.Run(command+"; sleep 600", P{"readyPattern": `^compiled in \d+`}).Task

		assert.Equal(t, "ready", task.Phase, command)
		assert.Empty(t, task.URL)
	}
}

func TestPrintedURLWhosePortTheTaskListensOnMakesItReady(t *testing.T) {
	ed := newEditor(t)

	report := ed.Run("echo proxying to " + strangersURL(t) + "; " + actor(t, "listener") + " | cat")

	require.Equal(t, "ready", report.Task.Phase)
	assert.Contains(t, report.Output, "serving at "+report.Task.URL)
	assert.Equal(t, report.Task.URL, ed.AwaitChip(report.Task.ID, func(chip wire.Chip) bool { return chip.Icon == "ready" }).URL)
}

func TestURLThatTheTaskDoesNotListenOnIsNotReady(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	id := ed.StartInBackground("echo " + strangersURL(t) + " http://localhost:1/; " + actor(t, "listener") + " | sed 's/.*/silent/' & echo up; wait").ID

	ed.assertNeverAsks(id, "up")

	assert.Equal(t, "running", ed.Output(id).Task.Phase)
}

func TestPortThatOpensSilentlyAfterItsURLMakesATaskReadyThoughItReads(t *testing.T) {
	editortest.Slow(t)
	needsLinux(t)
	ed := newEditor(t)
	before := ed.Run(named(t, "late server"), P{"background": true})
	require.Equal(t, "waitingForInput", before.Task.Phase)

	ed.typeInto(before.Task.ID, "\n")

	chip := ed.AwaitChip(before.Task.ID, func(chip wire.Chip) bool { return chip.Icon == "ready" })
	assert.Equal(t, "will be at "+chip.URL+".", before.Output)
	ed.assertNeverAsks(before.Task.ID, "app")
}

func TestPatternAloneDecidesAndTheURLIsTheTasksOwn(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground("echo "+strangersURL(t)+"; "+actor(t, "listener")+" & "+gate+"; echo warm; wait", P{"readyPattern": "^warm"}).ID
	ed.assertNeverAsks(id, "serving")
	before := ed.Output(id)

	open()

	assert.Equal(t, "running", before.Task.Phase)
	chip := ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Icon == "ready" })
	require.NotEmpty(t, chip.URL)
	assert.Contains(t, before.Output, "serving at "+chip.URL)
}

func TestReadyTaskCanStillAsk(t *testing.T) {
	needsLinux(t)
	ed := newEditor(t)
	id := ed.StartInBackground(`echo up; read -p 'Reload? '; echo 'Migrate? (y/n)'; read; sleep 600`, P{"readyPattern": "up"}).ID

	assert.Equal(t, "Reload?", ed.promptOf(id).Text)
	assert.Equal(t, "ready", ed.typeInto(id, "y\n").Phase)
	assert.Equal(t, "Migrate? (y/n)", ed.Output(id, P{"waitMs": long}).Task.Prompt.Text)
}

func TestServerThatNamesOnlyItsPortIsReady(t *testing.T) {
	ed := newEditor(t)
	for _, text := range []string{"Listening on port PORT", "server started at 127.0.0.1:PORT", `{"msg":"up","port":PORT}`} {
		task := ed.Run(named(t, "restarting server"), P{"env": P{"TEXT": text}}).Task

		assert.Equal(t, "ready", task.Phase, text)
		assert.Empty(t, task.URL, text)
	}
}

func TestPortThatIsNotOfferedIsNotReady(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	for _, text := range []string{"Debugger listening on ws://127.0.0.1:PORT/", "ran PORT tests"} {
		id := ed.StartInBackground(named(t, "restarting server"), P{"env": P{"TEXT": text}}).ID
		defer func() {
			ed.assertNeverAsks(id, `\d`)
			assert.Equal(t, "running", ed.Output(id).Task.Phase, text)
		}()
	}
}

func TestServerThatStopsListeningIsNotReadyUntilItListensAgain(t *testing.T) {
	ed := newEditor(t)
	first := ed.Run(named(t, "restarting server"), P{"env": P{"TEXT": "at http://127.0.0.1:PORT/"}, "background": true}).Task
	require.Equal(t, "ready", first.Phase)
	ed.AwaitChip(first.ID, func(chip wire.Chip) bool { return chip.URL == first.URL })
	ed.Forget()

	ed.write("crash", "")
	dead := ed.AwaitChip(first.ID, func(chip wire.Chip) bool { return chip.Icon != "ready" })
	ed.Forget()
	ed.write("fixed", "")
	again := ed.AwaitChip(first.ID, func(chip wire.Chip) bool { return chip.Icon == "ready" })

	assert.Empty(t, dead.URL)
	require.NotEmpty(t, again.URL)
	assert.True(t, strings.HasSuffix(ed.Output(first.ID).Output, "at "+again.URL))
}
