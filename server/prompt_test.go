//go:build unix

package server_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func init() {
	actors["asker"] = func() {
		fmt.Print("Name: ")
		name, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Print("hello ", name)
	}
	actors["key listener"] = func() { listenForKey(os.Getenv("TEXT")) }
	// As a line editor does, it waits for nothing but the terminal.
	actors["line editor"] = func() {
		fmt.Println("Name:")
		awaitTerminal(-1)
	}
	// As Node does, it stays registered for input that it no longer wants.
	actors["finished dialogue"] = func() {
		listenForKey("Name? ")
		fmt.Print("\nInstalling: ")
		awaitTerminal(int(time.Hour.Milliseconds()))
	}
}

// listenForKey prints the text, and waits for a key as an event loop does.
func listenForKey(text string) {
	modes, err := term.MakeRaw(0)
	if err != nil {
		panic(err)
	}
	defer term.Restore(0, modes) //nolint:errcheck // the test shows it
	fmt.Print(text)
	awaitTerminal(int(time.Hour.Milliseconds()))
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func awaitTerminal(limitMs int) {
	for ready := 0; ready <= 0; {
		ready, _ = unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, limitMs) // the runtime's signals interrupt it
	}
}

// named quotes an actor's name for the shell.
func named(t *testing.T, name string) string { return actor(t, "'"+name+"'") }

func needsLinux(t *testing.T) {
	editortest.NeedsLinux(t, "the system shows what a process waits for")
}

func needsProgram(t *testing.T, name string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(name + " is not installed")
	}
}

// promptOf waits until the task asks or ends, and requires that it asks.
func (ed *editor) promptOf(taskID string) wire.Prompt {
	ed.t.Helper()
	task := ed.Output(taskID, P{"waitMs": long}).Task
	require.Equal(ed.t, "waitingForInput", task.Phase)
	return *task.Prompt
}

// assertNeverAsks gives a task that has printed the pattern longer than a prompt takes.
func (ed *editor) assertNeverAsks(taskID, pattern string) {
	ed.t.Helper()
	ed.AwaitOutput(taskID, pattern)
	task := ed.Output(taskID, P{"waitMs": 1500}).Task
	assert.Equal(ed.t, "working", task.Status)
	assert.Nil(ed.t, task.Prompt)
}

// assertNoChipAsked looks at every chip that the editor was sent.
func (ed *editor) assertNoChipAsked() {
	ed.t.Helper()
	for _, chat := range editortest.Notifications[wire.Chat](ed.Editor, "chips/didChange") {
		for _, chip := range chat.Chips {
			assert.Nil(ed.t, chip.Prompt, chip.Label)
		}
	}
}

// assertNowhere looks in all that the server has sent, logged and stored.
func (ed *editor) assertNowhere(secret string) {
	ed.t.Helper()
	sent, err := json.Marshal(ed.Messages())
	require.NoError(ed.t, err)
	assert.NotContains(ed.t, string(sent)+ed.log.String(), secret)
	require.NotEmpty(ed.t, ed.stored())
	for path, text := range ed.stored() {
		assert.NotContains(ed.t, text, secret, path)
	}
}

func TestConfirmationWaitsForInputUntilItIsAnswered(t *testing.T) {
	needsLinux(t)
	ed := newEditor(t)

	task := ed.Run(`printf 'Continue? [y/N] '; read a; echo "got=$a"`).Task

	require.Equal(t, "waitingForInput", task.Phase)
	assert.Equal(t, wire.Prompt{ID: task.Prompt.ID, Text: "Continue? [y/N]"}, *task.Prompt)
	assert.Equal(t, task.Prompt, ed.AwaitChip(task.ID, func(chip wire.Chip) bool { return chip.Icon == "input" }).Prompt)
	answered := ed.typeInto(task.ID, "y\n")
	assert.Nil(t, answered.Prompt)
	assert.Equal(t, "Continue? [y/N] y\ngot=y", ed.finalOutput(task.ID))
}

func TestEveryWayOfAskingIsAPrompt(t *testing.T) {
	editortest.Slow(t)
	needsLinux(t)
	ed := newEditor(t)
	for command, text := range map[string]string{
		`cat`:                                       "",
		`echo Name:; read a`:                        "Name:",
		`read -t 600 -p 'Go? '`:                     "Go?",
		`read -n 1 -p 'Key '`:                       "Key",
		`echo Which?; cat </dev/tty`:                "Which?",
		`echo Soon?; sleep 2; cat -u`:               "Soon?",
		named(t, "asker"):                           "Name:",
		named(t, "line editor"):                     "Name:",
		`TEXT='Pick: ' ` + named(t, "key listener"): "Pick:",
		`TEXT=$'\e[?25l? Colour\r\n> red\r\n  blue\r\n' ` + named(t, "key listener"): "? Colour",
	} {
		id := ed.StartInBackground(command).ID
		defer func() { assert.Equal(t, text, ed.promptOf(id).Text, command) }()
	}
}

func TestPasswordIsSecretAndItsAnswerIsNowhere(t *testing.T) {
	for program, command := range map[string]string{
		"bash":    `read -s -p 'Kennwort> ' a; echo; echo "got=$a"`,
		"python3": `python3 -c 'import getpass; print("got=" + getpass.getpass("Kennwort> "))'`,
	} {
		t.Run(program, func(t *testing.T) {
			needsProgram(t, program)
			ed := newEditor(t)
			id := ed.StartInBackground(command).ID

			prompt := ed.promptOf(id)
			ed.typeInto(id, "open sesame\n")

			assert.Equal(t, wire.Prompt{ID: prompt.ID, Text: "Kennwort>", Secret: true}, prompt)
			assert.Equal(t, "Kennwort> \ngot=[redacted]", ed.finalOutput(id))
			ed.Prepare()
			ed.assertNowhere("sesame")
		})
	}
}

func TestSlowCommandThatPrintedAQuestionNeverWaitsForInput(t *testing.T) {
	editortest.Slow(t)
	editortest.NeedsLinux(t, "the system shows what a process waits for")
	ed := newEditor(t)
	ed.StartInBackground(`printf 'Name: '; sleep 2 | cat`)
	ed.StartInBackground(`sleep 2 | { printf 'Sure? '; read a; }`)

	report := ed.Run(`printf 'Checking password: '; sleep 2; echo ok`)

	assert.Equal(t, "completed", report.Task.Status)
	ed.assertNoChipAsked()
}

func TestListeningForKeysAfterAFinishedLineIsNoPrompt(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	task := ed.StartInBackground(named(t, "key listener"), P{"env": P{"TEXT": "\x1b[?25l\x1b[?25hpress h for help\r\n"}})
	ed.assertNeverAsks(task.ID, "help")
}

func TestListeningAfterTheTerminalWasPutBackIsNoPrompt(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	id := ed.StartInBackground(named(t, "finished dialogue")).ID
	ed.promptOf(id)

	ed.typeInto(id, "x")

	ed.assertNeverAsks(id, "Installing")
}

func TestEchoThatStaysOffAfterTheAnswerIsNoPrompt(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	id := ed.StartInBackground(`echo Password:; stty -echo; read a; sleep 600`).ID
	ed.promptOf(id)

	ed.typeInto(id, "sesame\n")

	ed.assertNeverAsks(id, "Password")
}

func TestPromptEndsWithTheNextOutput(t *testing.T) {
	needsLinux(t)
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(`{ ` + gate + `; printf '\nSecond? '; } & printf 'First? '; read a`).ID
	first := ed.promptOf(id)

	open()

	second := ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Prompt != nil && chip.Prompt.Text == "Second?" })
	assert.NotEqual(t, first.ID, second.Prompt.ID)
}

func TestPromptEndsWhenTheReaderGivesUpSilently(t *testing.T) {
	needsLinux(t)
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(`cat </dev/tty & ` + gate + `; exec 2>/dev/null; kill $!; sleep 600`).ID
	ed.promptOf(id)
	before := editortest.Result[wire.ChatList](ed.Send("chips/list", P{"chatId": ed.Chat})).Chats[0].Revision

	open()

	editortest.AwaitNotification(ed.Editor, "chips/didChange", func(chat wire.Chat) bool {
		return chat.Revision > before && chat.Chips[0].Icon == "spinner"
	})
}
