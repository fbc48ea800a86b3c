package tasks

import (
	"bytes"
	"slices"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

const (
	replayBytes  = 256 << 10 // what a new viewer gets of the past
	endingBytes  = 64 << 10  // what a finished task keeps of them, for its colours
	backlogBytes = 4 << 20   // what a viewer may fall behind before it skips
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
	recent  tail
	viewers []*Viewer
}

func (r *rawStream) write(p []byte) {
	if len(p) == 0 {
		return
	}
	r.recent.write(p, replayBytes)
	for _, v := range r.viewers {
		v.backlog.write(p, backlogBytes)
		notify(v.more)
	}
}

func (r *rawStream) end() {
	for _, v := range r.viewers {
		v.ended = true
		notify(v.more)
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

// Viewer follows a task's raw output for a terminal view. It never slows the
// task: one that falls behind skips.
type Viewer struct {
	Cols, Rows int // the terminal's size when it was opened

	output *output
	more   chan struct{}

	bareNewlines bool // the bytes are a pipe's or a log's, which no terminal has given carriage returns

	// These are guarded by the output's lock.
	backlog tail
	ended   bool
}

// OpenViewer begins with the last 256 KiB, or with the text of a finished task. With
// inColour, a finished task that still has its chip gives its last 64 KiB as they
// were printed, unmasked, if they have escape codes.
func (t *Task) OpenViewer(inColour bool) *Viewer {
	end, _ := t.state.Load().stage.(finished)
	o := t.output
	v := &Viewer{output: o, more: make(chan struct{}, 1), bareNewlines: t.piped}
	defer notify(v.more)
	o.mu.Lock()
	defer o.mu.Unlock()
	v.Cols, v.Rows = o.cols, o.rows
	if o.live != nil {
		v.backlog.bytes = withoutPastReports(o.live.raw.recent.contents())
		o.live.raw.viewers = append(o.live.raw.viewers, v)
		return v
	}
	if inColour && end.ending != "" {
		v.backlog.bytes = withoutPastReports([]byte(end.ending))
	} else if text := o.log.View(nil).Digest(linelog.Cursor{}, replayBytes).Text; text != "" {
		v.backlog.bytes, v.bareNewlines = []byte(text+"\n"), true
	}
	v.ended = true
	return v
}

var modeChange = lazy.Regexp(`\x1b\[\?([0-9;]+)[hl]`)

// withoutPastReports blanks, in place, all but the last change of each mode that has a
// terminal report its focus, theme or size. A view sends a report as soon as it reads such
// a change, so the replay of a program that has quit would type into the next one.
func withoutPastReports(replay []byte) []byte {
	changedLater := map[string]bool{"1004": false, "2031": false, "2048": false}
	for _, change := range slices.Backward(modeChange().FindAllSubmatch(replay, -1)) {
		for mode := range bytes.SplitSeq(change[1], []byte(";")) {
			if later, reports := changedLater[string(mode)]; later {
				copy(mode, "0000")
			} else if reports {
				changedLater[string(mode)] = true
			}
		}
	}
	return replay
}

// More receives when Take may have something new.
func (v *Viewer) More() <-chan struct{} { return v.more }

// Take returns the bytes since the last call, how many before them were
// skipped, and whether they are the last.
func (v *Viewer) Take() (data []byte, skipped int64, ended bool) {
	v.output.mu.Lock()
	taken, ended := v.backlog, v.ended
	v.backlog = tail{}
	v.output.mu.Unlock()
	if data = taken.contents(); v.bareNewlines && len(data) > 0 {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return data, taken.dropped, ended
}

// Close ends the following. Repeating it is harmless.
func (v *Viewer) Close() {
	v.output.mu.Lock()
	defer v.output.mu.Unlock()
	if live := v.output.live; live != nil {
		live.raw.viewers = slices.DeleteFunc(live.raw.viewers, func(other *Viewer) bool { return other == v })
	}
}
