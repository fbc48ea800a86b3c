//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/ptmx"
	"github.com/chipd/chipd/pty"
)

// window is a terminal in which a person has typed "chipd run ... > results".
type window struct {
	t             *testing.T
	cmd           *exec.Cmd
	master, slave *os.File
	modes         *term.State // as they were before
	results       bytes.Buffer
	drawn         chan struct{}

	mu       sync.Mutex
	screen   *pty.Screen
	scrolled []byte
	bytes    []byte
}

func (p *place) runInWindow(cols int, args ...string) *window {
	return p.inWindow(cols, false, append([]string{"run"}, args...)...)
}

// inWindow runs chipd on a terminal, which may be its stdout too.
func (p *place) inWindow(cols int, showsStdout bool, args ...string) *window {
	w := &window{t: p.t, cmd: p.chipd(args...), screen: pty.NewScreen(cols, 24), drawn: make(chan struct{}, 1)}
	var err error
	w.master, w.slave, err = ptmx.Open()
	require.NoError(p.t, err)
	require.NoError(p.t, unix.IoctlSetWinsize(int(w.slave.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: 24}))
	w.modes = w.currentModes()
	w.screen.Write([]byte("$ chipd run\r\n"))
	w.cmd.Env = append(w.cmd.Env, "TERM=xterm")
	w.cmd.Stdin, w.cmd.Stdout, w.cmd.Stderr = w.slave, &w.results, w.slave
	if showsStdout {
		w.cmd.Stdout = w.slave
	}
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(p.t, w.cmd.Start())
	go io.Copy(w, w.master) //nolint:errcheck // it ends with the terminal
	p.t.Cleanup(func() {
		_ = w.cmd.Process.Signal(syscall.SIGTERM) // most have been waited for
		_ = w.cmd.Wait()
		w.slave.Close()
		w.master.Close()
	})
	return w
}

func (w *window) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bytes, w.scrolled = append(w.bytes, data...), append(w.scrolled, w.screen.Write(data).Settled...)
	select {
	case w.drawn <- struct{}{}:
	default:
	}
	return len(data), nil
}

func (w *window) currentModes() *term.State {
	modes, err := term.GetState(int(w.slave.Fd()))
	require.NoError(w.t, err)
	return modes
}

// await waits until the window's text matches, and returns every byte that it was sent.
func (w *window) await(pattern string) string {
	w.t.Helper()
	timeout := time.After(editortest.Patience)
	for {
		w.mu.Lock()
		text, sent := string(w.screen.Live(bytes.Clone(w.scrolled))), string(w.bytes)
		w.mu.Unlock()
		if regexp.MustCompile(pattern).MatchString(text) {
			return sent
		}
		select {
		case <-w.drawn:
		case <-timeout:
			require.FailNow(w.t, "the window never matched "+pattern, text)
		}
	}
}

// awaitRows waits until the window shows the shell's line, these rows and nothing else.
func (w *window) awaitRows(patterns ...string) {
	w.t.Helper()
	w.await(`^\$ chipd run\n` + strings.Join(patterns, `\n`) + `\n?$`)
}

func (w *window) press(keys string) {
	_, err := w.master.WriteString(keys)
	require.NoError(w.t, err)
}

func (w *window) status() int {
	_ = w.cmd.Wait() // the status says it
	return w.cmd.ProcessState.ExitCode()
}

// piped runs chipd without a terminal.
func (p *place) piped(stdin string, args ...string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	cmd := p.chipd(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	_ = cmd.Run() // the status says it
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

const untilReleased = "until [ -e go ]; do sleep .02; done"

func (p *place) release() { require.NoError(p.t, os.WriteFile(p.workspace+"/go", nil, 0o600)) }

func TestRunRedrawsItsChipsInPlaceThoughEnterIsPressed(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	w := p.runInWindow(100, "echo halfway; "+untilReleased, "exit 3")
	w.awaitRows(`. echo halfway.* · Running · \ds · halfway`, `✗ exit 3 · Exited with code 3 · .*`)

	w.press("\r")
	w.awaitRows(`. echo halfway.* · Running · ([2-9]|\d\d)s · halfway`, `✗ exit 3 .*`)
	p.release()

	w.awaitRows(`✓ echo halfway.* · Completed · .*`, `✗ exit 3 .*`)
	assert.Equal(t, 1, w.status())
	assert.Contains(t, w.results.String(), "```\nhalfway\n```")
}

func TestRunKeepsStatesAndATypedAnswerInSightInANarrowWindow(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	w := p.runInWindow(32, untilReleased, `read -p 'Do you really want to go on with this? [y/N] ' a; echo "got=$a"`)
	w.awaitRows(`. until.*… · Running`, `\? read.*… · Waiting for input`, `….* this\? \[y/N\]`)

	w.press("ye")
	p.release()
	w.awaitRows(`✓ until.*… · Completed`, `\? read.*`, `….* \[y/N\] ye`)
	w.press("s, and on past the edge\r")

	w.awaitRows(`✓ until.*`, `✓ read.*… · Completed`)
	assert.Equal(t, 0, w.status())
	assert.Contains(t, w.results.String(), "got=yes, and on past the edge\n")
}

func TestRunShowsNoSecretAndRestoresEcho(t *testing.T) {
	for name, flags := range map[string][]string{"live": nil, "traced": {"--trace"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newPlace(t).runInWindow(200, append(flags, `read -s -p 'Key: ' a; echo "got=$a"`)...)
			w.await(`\? read.* · Waiting for a password`)

			w.press("sesame\r")

			assert.Equal(t, 0, w.status())
			sent := w.await(`✓ read`)
			assert.NotContains(t, sent+w.results.String(), "sesame")
			assert.Equal(t, flags != nil, strings.Contains(sent, `"method":"task/input"`))
			assert.Contains(t, w.results.String(), "got=[redacted]")
			assert.Equal(t, w.modes, w.currentModes())
		})
	}
}

func TestCtrlCCancelsRunAndRestoresEcho(t *testing.T) {
	t.Parallel()
	w := newPlace(t).runInWindow(100, `sleep 600`, `echo Key:; read -s`)
	w.await(`Waiting for a password`)
	require.NotEqual(t, w.modes, w.currentModes())

	w.press("ses\x03")

	assert.Equal(t, 130, w.status())
	w.awaitRows(`⊘ sleep 600 · Cancelled .*`, `⊘ echo Key.* · Cancelled .*`)
	assert.Equal(t, w.modes, w.currentModes())
}

func TestRunShowsReadyWithItsURL(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	w := newPlace(t).runInWindow(60, "python3 -m http.server --bind 127.0.0.1 0")
	w.awaitRows(`● python3.* · Ready · http://127\.0\.0\.1:\d+/`)
}

func TestRunGivesEachPromptALineOfPipedInputThenEndOfFile(t *testing.T) {
	t.Parallel()
	last := "c=$(cat)"
	if editortest.Portable() { // where a reader shows only by its question
		last = `printf 'B? '; read -r c`
	}
	stdout, stderr, status := newPlace(t).piped("one\r\ntwo\nrest", "run", `read -p 'A? ' a; read -p 'A? ' b; `+last+`; echo "got=$a,$b,$c"`)

	assert.Equal(t, 0, status)
	assert.Contains(t, stdout, "got=one,two,rest\n")
	assert.GreaterOrEqual(t, strings.Count(stderr, "Waiting for input · A?"), 2)
}

func TestRunWithoutATerminalPrintsALineForEachChange(t *testing.T) {
	t.Parallel()
	_, stderr, status := newPlace(t).piped("", "run", "seq 3; sleep 1; seq 3")

	assert.Equal(t, 0, status)
	assert.Equal(t, "… seq 3; sleep 1; seq 3 · Running\n✓ seq 3; sleep 1; seq 3 · Completed\n", stderr)
}

func TestRunExitStatusTellsAFailedCommandFromAFailedChipd(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"sleep 600 & echo left"}, 0, "Cancelled"},
		{[]string{"true", "exit 7"}, 1, "Exited with code 7"},
		{[]string{"--timeout", "50ms", "sleep 600"}, 1, "Timed out"},
		{nil, 2, "at least one command"},
		{[]string{"--shell", "/no/shell", "true"}, 2, "/no/shell"},
		{[]string{"--max-bytes", "3", "true"}, 2, "--max-bytes"},
		{[]string{"ls", "-la"}, 2, "chipd run --help"},
	} {
		_, stderr, status := p.piped("", append([]string{"run"}, c.args...)...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, stderr, c.says)
	}
}

func TestEveryCommandHasHelpAndAVersion(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	root := new(app).root()
	for _, command := range append(root.Commands(), root) {
		for flag, says := range map[string]string{"--help": `Usage:\n  ` + command.CommandPath(), "--version": `^chipd \S+\n$`} {
			stdout, _, status := p.piped("", append(strings.Fields(command.CommandPath())[1:], flag)...)
			assert.Equal(t, 0, status)
			assert.Regexp(t, says, stdout)
		}
	}
}
