// Package editortest is a fake editor that drives a real server. Its methods
// wait on events, fail the test if one does not come, and a failed test prints
// the transcript.
package editortest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/rpc"
)

// Patience is how long anything is waited for. Only a failing test uses it up.
const Patience = 60 * time.Second

const transcriptLines = 60

// P is the params of a request.
type P = map[string]any

// Message is what the server sent: a reply, a notification or a request.
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *jsonrpc2.Error
}

// Editor is one connection. It is safe for concurrent use.
type Editor struct {
	// Chat is the chat that the helpers use unless told otherwise.
	Chat string

	t       testing.TB
	out     io.WriteCloser
	writing sync.Mutex
	pause   sync.RWMutex

	mu         sync.Mutex
	messages   []Message
	replies    map[string]int // index in messages, by id
	ended      bool
	arrived    chan struct{} // closed at the next message, or the end
	lastID     int
	transcript []string
}

// Connect returns an editor that reads the server's output from in and writes
// to out. It has not yet sent initialize.
func Connect(t testing.TB, in io.Reader, out io.WriteCloser) *Editor {
	e := &Editor{Chat: "chat", t: t, out: out, replies: map[string]int{}, arrived: make(chan struct{})}
	go e.read(bufio.NewReader(in))
	t.Cleanup(func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if t.Failed() {
			t.Logf("the end of the transcript:\n%s", strings.Join(e.transcript, "\n"))
		}
	})
	return e
}

func (e *Editor) read(in *bufio.Reader) {
	for {
		body, err := readFrame(in)
		var message Message
		if err == nil {
			err = json.Unmarshal(body, &message)
		}
		e.pause.RLock()
		e.mu.Lock()
		e.ended = err != nil
		if e.ended {
			e.note("the server's output has ended: %v", err)
		} else {
			e.note("<-- %.600s", body)
			if message.Method == "" {
				e.replies[string(message.ID)] = len(e.messages)
			}
			e.messages = append(e.messages, message)
		}
		close(e.arrived)
		e.arrived = make(chan struct{})
		e.mu.Unlock()
		e.pause.RUnlock()
		if err != nil {
			return
		}
	}
}

// readFrame is strict, so that anything but frames on the server's output fails the test.
func readFrame(in *bufio.Reader) ([]byte, error) {
	var length int
	if _, err := fmt.Fscanf(in, "Content-Length: %d\n\n", &length); err != nil {
		return nil, err
	}
	body := make([]byte, length)
	_, err := io.ReadFull(in, body)
	return body, err
}

// note needs e.mu.
func (e *Editor) note(format string, args ...any) {
	e.transcript = append(e.transcript[max(len(e.transcript)+1-transcriptLines, 0):], fmt.Sprintf(format, args...))
}

// StopReading stalls the editor, as a busy one does, until resume is called.
func (e *Editor) StopReading() (resume func()) {
	e.pause.Lock()
	resume = sync.OnceFunc(e.pause.Unlock)
	e.t.Cleanup(resume)
	return resume
}

// Write sends bytes as they are. A server that is gone shows when its reply is awaited.
func (e *Editor) Write(data string) {
	e.mu.Lock()
	e.note("--> %.600s", data[strings.IndexByte(data, '{')+1:])
	e.mu.Unlock()
	e.writing.Lock()
	defer e.writing.Unlock()
	_, _ = io.WriteString(e.out, data)
}

// WriteFrame sends any text as one frame.
func (e *Editor) WriteFrame(body string) { e.Write(string(rpc.Frame([]byte(body)))) }

// CloseInput ends the server's input.
func (e *Editor) CloseInput() { e.out.Close() }

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) { e.Write(string(rpc.Notification(method, params))) }

// Messages returns all that has arrived, in order.
func (e *Editor) Messages() []Message {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clip(e.messages)
}

// Forget drops what has arrived, for a test that measures memory.
func (e *Editor) Forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.messages, e.replies = nil, map[string]int{}
}

// await blocks until found, which runs under e.mu, is true. It reports false if
// the server's output ends first.
func (e *Editor) await(what string, found func() bool) bool {
	e.t.Helper()
	timeout := time.After(Patience)
	for {
		e.mu.Lock()
		ok, ended, arrived := found(), e.ended, e.arrived
		e.mu.Unlock()
		if ok || ended {
			return ok
		}
		select {
		case <-arrived:
		case <-timeout:
			require.FailNow(e.t, "timed out waiting for "+what)
		}
	}
}

// Await returns the first message, past or future, that matches.
func (e *Editor) Await(what string, matches func(Message) bool) (match Message) {
	e.t.Helper()
	next := 0
	require.True(e.t, e.await(what, func() bool {
		for ; next < len(e.messages); next++ {
			match = e.messages[next]
			if matches(match) {
				return true
			}
		}
		return false
	}), "the server's output ended before "+what)
	return match
}

// AwaitEnd blocks until the server's output has ended.
func (e *Editor) AwaitEnd() {
	e.t.Helper()
	e.await("the end of the server's output", func() bool { return false })
}
