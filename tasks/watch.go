package tasks

import (
	"bytes"
	"slices"
	"strings"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

const (
	replayBytes  = 256 << 10 // what a new watcher gets of the past
	endingBytes  = 64 << 10  // what a finished task keeps of them, for its colours
	backlogBytes = 4 << 20   // what a watcher may fall behind before it skips
)

// tail keeps the last bytes of a stream, growing only as needed.
type tail struct {
	bytes   []byte
	start   int // of the oldest byte, once full
	dropped int64
}

func (t *tail) write(p []byte, limit int) {
	n := min(len(p), limit-len(t.bytes))
	t.bytes, p = append(t.bytes, p[:n]...), p[n:]
	t.dropped += int64(len(p))
	for len(p) > 0 {
		n = copy(t.bytes[t.start:], p)
		t.start, p = (t.start+n)%limit, p[n:]
	}
}

// contents returns a copy, which is never nil.
func (t *tail) contents() []byte {
	return append(append(make([]byte, 0, len(t.bytes)), t.bytes[t.start:]...), t.bytes[:t.start]...)
}

// rawStream is a working task's unmasked bytes. They are never stored.
type rawStream struct {
	recent   tail
	watchers []*Watcher
}

func (r *rawStream) write(p []byte) {
	if len(p) == 0 {
		return
	}
	r.recent.write(p, replayBytes)
	for _, w := range r.watchers {
		w.backlog.write(p, backlogBytes)
		notify(w.more)
	}
}

func (r *rawStream) end() {
	for _, w := range r.watchers {
		w.ended = true
		notify(w.more)
	}
}

// colouredEnding returns the last raw lines if they have escape codes, and
// otherwise "". It may be called only before finish.
func (o *output) colouredEnding() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	raw := o.live.raw.recent.contents()
	if len(raw) > endingBytes {
		_, raw, _ = bytes.Cut(raw[len(raw)-endingBytes:], []byte("\n"))
	}
	if !bytes.Contains(raw, []byte("\x1b[")) {
		return ""
	}
	return string(raw)
}

// Watcher follows a task's raw output for a terminal view. It never slows the
// task: one that falls behind skips.
type Watcher struct {
	Cols, Rows int // the terminal's size when watching began

	output *output
	more   chan struct{}

	// These are guarded by the output's lock.
	backlog tail
	ended   bool
}

// Watch begins with the last 256 KiB, or with the text of a finished task.
func (t *Task) Watch() *Watcher { return t.watch("") }

// WatchInColour is Watch, but a finished task that still has its chip gives its
// last 64 KiB as they were printed, unmasked, if they have escape codes.
func (t *Task) WatchInColour() *Watcher {
	stage, _ := t.state.Load().stage.(finished)
	return t.watch(stage.ending)
}

func (t *Task) watch(ending string) *Watcher {
	o := t.output
	w := &Watcher{output: o, more: make(chan struct{}, 1)}
	defer notify(w.more)
	o.mu.Lock()
	defer o.mu.Unlock()
	w.Cols, w.Rows = o.cols, o.rows
	if o.live != nil {
		w.backlog.bytes = o.live.raw.recent.contents()
		o.live.raw.watchers = append(o.live.raw.watchers, w)
		return w
	}
	if ending != "" {
		w.backlog.bytes = []byte(ending)
	} else if text := o.log.View(nil).Digest(linelog.Cursor{}, replayBytes).Text; text != "" {
		w.backlog.bytes = []byte(strings.ReplaceAll(text+"\n", "\n", "\r\n"))
	}
	w.ended = true
	return w
}

// More receives when Take may have something new.
func (w *Watcher) More() <-chan struct{} { return w.more }

// Take returns the bytes since the last call, how many before them were
// skipped, and whether they are the last.
func (w *Watcher) Take() (data []byte, skipped int64, ended bool) {
	w.output.mu.Lock()
	taken, ended := w.backlog, w.ended
	w.backlog = tail{}
	w.output.mu.Unlock()
	return taken.contents(), taken.dropped, ended
}

// Close stops watching. Repeating it is harmless.
func (w *Watcher) Close() {
	w.output.mu.Lock()
	defer w.output.mu.Unlock()
	if live := w.output.live; live != nil {
		live.raw.watchers = slices.DeleteFunc(live.raw.watchers, func(other *Watcher) bool { return other == w })
	}
}
