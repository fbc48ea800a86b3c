package server_test

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// silence is longer than any prompt takes.
const silence = 2 * time.Second

func init() {
	// As Gradle's client does, it reads on a thread of its own while it builds.
	actors["forwarder"] = func() {
		for range 2 { // one of them may get the first thread
			go func() {
				runtime.LockOSThread()
				if unix.Gettid() != os.Getpid() {
					_ = os.WriteFile("/proc/thread-self/comm", []byte("forwarder"), 0)
					_, _ = unix.Read(0, make([]byte, 1))
				}
				select {}
			}()
		}
		fmt.Print("> 50% EXECUTING")
		time.Sleep(silence)
		os.Exit(3)
	}
	// As Node does once its readline is closed, it works with the terminal in its event loop.
	actors["stale listener"] = func() {
		loop, _ := unix.EpollCreate1(0)
		if err := unix.EpollCtl(loop, unix.EPOLL_CTL_ADD, 0, &unix.EpollEvent{Events: unix.EPOLLIN}); err != nil {
			panic(err)
		}
		fmt.Print(os.Getenv("TEXT"))
		for end := time.Now().Add(silence); time.Now().Before(end); {
			_, _ = unix.EpollWait(loop, make([]unix.EpollEvent, 1), int(silence.Milliseconds()))
		}
	}
	// As top does, it waits for a key until its next refresh.
	actors["display"] = func() {
		_, _ = term.MakeRaw(0)
		fmt.Print("\x1b[?25l  1 root  0.0 init")
		awaitTerminalOnce(silence)
	}
	// As Nx does, it draws empty frames while it waits for a key.
	actors["full-screen runner"] = func() {
		go func() {
			for range time.Tick(20 * time.Millisecond) {
				fmt.Print("\x1b[0m\x1b[?25l")
			}
		}()
		listenForKey("\x1b[?1049h2 of 3 failed\r\nquit: q")
	}
	// As inquirer does, it leaves line mode and shows nothing of the answer.
	actors["hiding asker"] = func() {
		modes, _ := term.MakeRaw(0)
		fmt.Print(os.Getenv("TEXT"))
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\r')
		_ = term.Restore(0, modes)
		fmt.Println("\ngot=" + answer)
	}
}

func awaitTerminalOnce(limit time.Duration) {
	left := unix.NsecToTimespec(limit.Nanoseconds())
	for {
		if _, err := unix.Ppoll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, &left, nil); err == nil {
			return
		}
	}
}

func TestLookAlikesRunToTheirExitWithoutAPrompt(t *testing.T) {
	editortest.Slow(t)
	for name, c := range map[string]struct {
		command, needs string
		exit           int
	}{
		"a forwarder":                {named(t, "forwarder"), "", 3},
		"a forwarder behind a pipe":  {named(t, "forwarder") + " | tail", "", 0},
		"a stale listener":           {`TEXT='Installing: ' ` + named(t, "stale listener"), "", 0},
		"a display":                  {named(t, "display"), "", 0},
		"a relay to another pty":     {`script -qec 'printf Unpacking...; sleep 2' /dev/null`, "script", 0},
		"top in a group of its own":  {`timeout 600 top -n 1 >/dev/null; exit $?`, "top", 0},
		"a search for its own words": {`while pgrep -f nothing-of-this-name-1; do sleep .2; done`, "pgrep", 0},
	} {
		t.Run(name, func(t *testing.T) {
			if c.needs != "" {
				needsProgram(t, c.needs)
			}
			ed := newEditor(t)

			task := ed.Run(c.command, P{"background": true}).Task

			assert.Equal(t, &c.exit, task.ExitCode)
			ed.assertNoChipAsked()
		})
	}
}

func TestPromptThatMayBeSilentWorkDoesNotEndTheModelsWait(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)

	answer := ed.useTool("execute", P{"command": `TEXT='Status: ' ` + named(t, "stale listener"), "model_intent": "Working", "timeout": "10m"})

	assert.Equal(t, "exited", answer.str("status"))
}

func TestReaderUnderTimeoutIsAPrompt(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`timeout 600 sh -c 'printf "Name: "; read a; echo got=$a'; echo next`).ID

	prompt := ed.promptOf(id)
	ed.typeInto(id, "it\n")

	assert.Equal(t, "Name:", prompt.Text)
	assert.Equal(t, "Name: it\ngot=it\nnext", ed.finalOutput(id))
}

func TestFullScreenRunnerThatWaitsForAKeyIsAPrompt(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(named(t, "full-screen runner")).ID

	assert.Equal(t, "quit: q", ed.promptOf(id).Text)
}

func TestPasswordThatAProgramHidesItselfIsSecret(t *testing.T) {
	ed := newEditor(t)
	ask := func(text string) string {
		return ed.StartInBackground(named(t, "hiding asker"), P{"env": P{"TEXT": text}}).ID
	}
	password, name := ask("? Database password "), ask("? Name of the token ")
	require.True(t, ed.promptOf(password).Secret)

	ed.typeInto(password, "open sesame\r")

	assert.Contains(t, ed.finalOutput(password), "got=[redacted]")
	assert.False(t, ed.promptOf(name).Secret)
	ed.assertNowhere("sesame")
}

// As with gpg's agent, the asker is no process of the task, and is only told its terminal.
func TestPassphraseThatAnAgentAsksForIsASecretPrompt(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("signed")
	id := ed.StartInBackground(`echo $GPG_TTY; `+gate, P{"env": P{"GPG_TTY": "/dev/null"}}).ID
	terminal, err := os.OpenFile(ed.AwaitOutput(id, `pts/\d+$`).Output, os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer terminal.Close()
	passphrase := make(chan []byte, 1)
	go func() {
		fmt.Fprint(terminal, "Passphrase: ")
		typed, _ := term.ReadPassword(int(terminal.Fd())) // an error shows as no passphrase
		passphrase <- typed
	}()

	chip := ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Prompt != nil })
	ed.typeInto(id, "open sesame\n")

	assert.Equal(t, wire.Prompt{ID: chip.Prompt.ID, Text: "Passphrase:", Secret: true}, *chip.Prompt)
	assert.Equal(t, "open sesame", string(<-passphrase))
	open()
	ed.finalOutput(id)
	ed.assertNowhere("sesame")
}
