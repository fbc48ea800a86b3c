package tasks

import (
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/internal/verbatim"
	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/guess"
	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/plain"
)

// output is a task's text. Bytes flow one way, from the screen through masking
// into the log, and nothing on that way waits for a client.
type output struct {
	activity chan struct{} // receives after output or input

	mu         sync.Mutex
	log        *linelog.Log
	cols, rows int
	live       *liveOutput   // nil once finished
	events     int           // counts output and input
	eventAt    time.Time     // of the last
	next       chan struct{} // closed at the next output, if anyone waits for it

	clearedLines int                  // of the log, when the screen was last cleared
	differed     verbatim.Differences // once finished
}

// liveOutput is what only a working task needs.
type liveOutput struct {
	screen    *pty.Screen
	pipe      *plain.Text // takes the bytes in place of the screen, for a task without a terminal
	secrets   secrets
	addresses guess.Addresses
	raw       rawStream
	answered  bool // the last event was input that ended a line
	frames    frames
}

// screenPiece bounds the text of one write to the screen, where a few bytes can
// stand for a whole row.
const screenPiece = 4 << 10

// maskBuffers are shared so that an idle task holds none.
var maskBuffers = sync.Pool{New: func() any { return new([]byte) }}

func newOutput(spec Spec, folder string, warn func(error)) *output {
	o := &output{
		activity: make(chan struct{}, 1),
		log:      linelog.New(folder, warn),
		cols:     spec.Cols,
		rows:     spec.Rows,
		live:     &liveOutput{screen: pty.NewScreen(spec.Cols, spec.Rows), secrets: newSecrets(spec.Env)},
	}
	if spec.Pipes {
		o.live.pipe = new(plain.Text)
	}
	o.live.screen.JoinRows(o.joinsRows)
	return o
}

// write returns the answers to the queries in the bytes.
func (o *output) write(data []byte) (answers []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live.pipe != nil {
		o.live.raw.write(data)
		o.logText(o.live.pipe.Write(data))
	} else {
		answers = o.writeToScreen(data)
	}
	o.live.answered = false
	if !o.live.frames.repeat(o.live.screen, len(data)) {
		o.noteEvent()
	}
	return answers
}

// writeToScreen needs o.mu.
func (o *output) writeToScreen(data []byte) (answers []byte) {
	for piece := range slices.Chunk(data, screenPiece) {
		result := o.live.screen.Write(piece)
		o.live.raw.write(result.Raw)
		o.noticeStars(result.Settled)
		if result.Cleared > 0 {
			o.logText(result.Settled[:result.Cleared])
			o.markCleared()
		}
		o.logText(result.Settled[result.Cleared:])
		answers = append(answers, result.Replies...)
	}
	return answers
}

// logText logs text that has left the screen. It needs o.mu.
func (o *output) logText(text []byte) {
	if len(text) == 0 {
		return
	}
	masked := maskBuffers.Get().(*[]byte)
	defer maskBuffers.Put(masked)
	*masked = o.live.secrets.masker.Append((*masked)[:0], text)
	text = o.live.secrets.echo.Pass(*masked)
	o.live.addresses.Collect(text)
	o.log.Append(text)
}

// noteEvent counts output or input, and wakes who waits for it. It needs o.mu.
func (o *output) noteEvent() {
	o.events++
	o.eventAt = time.Now()
	notify(o.activity)
	if o.next != nil {
		close(o.next)
		o.next = nil
	}
}

// unsettled returns the masked text that is not yet in the log. It needs o.mu.
func (o *output) unsettled() []byte {
	if o.live == nil {
		return nil
	}
	return o.live.secrets.echo.Peek(o.live.secrets.masker.Peek(nil, o.live.screen.Live(nil)))
}

// view returns the whole text as it is now.
func (o *output) view() linelog.View {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.log.View(o.unsettled())
}

// viewWithOpenLine also reports whether the cursor stands on a line with text.
func (o *output) viewWithOpenLine() (view linelog.View, open bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	view = o.log.View(o.unsettled())
	if o.live != nil && o.live.pipe != nil {
		total, final := view.Lines()
		return view, final < total
	}
	return view, o.live != nil && o.live.screen.Cursor().Line != ""
}

// changes returns a channel that closes at the next output.
func (o *output) changes() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.next == nil {
		o.next = make(chan struct{})
	}
	return o.next
}

func (o *output) eventCount() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.events
}

func (o *output) lastEvent() time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.eventAt
}

// inherit takes over from the task that left this one's processes running.
func (o *output) inherit(parent *output) {
	o.live.addresses = parent.printedAddresses()
	parent.mu.Lock()
	defer parent.mu.Unlock()
	o.live.secrets.inherit(&parent.live.secrets)
	o.cols, o.rows = parent.cols, parent.rows
	o.live.screen.Resize(o.cols, o.rows)
}

// resize reports false if the output has finished.
func (o *output) resize(cols, rows int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live == nil {
		return false
	}
	o.cols, o.rows = cols, rows
	o.logText(o.live.screen.Resize(cols, rows))
	return true
}

// checkpoint makes the text so far survive a crash.
func (o *output) checkpoint() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.log.Checkpoint(o.unsettled())
	if o.live != nil {
		o.live.secrets.copy.catchUp()
	}
}

// closedLog describes a finished task's log.
type closedLog struct {
	last  []string
	lines int
	size  int64 // on disk
}

// finish logs what is still on the screen, and describes the log with its last
// n lines. Nothing may be written afterwards.
func (o *output) finish(n int) closedLog {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live.pipe != nil {
		o.logText(o.live.pipe.Finish())
	}
	o.logText(o.live.screen.Finish())
	o.log.Append(o.live.secrets.echo.Pass(o.live.secrets.masker.Flush(nil)))
	o.live.raw.end()
	o.differed = o.live.differences()
	o.live = nil
	view := o.log.View(nil)
	lines, _ := view.Lines()
	last := view.Last(n)
	o.log.Close()
	return closedLog{last: last, lines: lines, size: o.log.Size()}
}

// persist writes out a finished log that has been kept in memory for want of a disk.
func (o *output) persist() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.log.Persist()
}

// shrink gives up a finished log's lines, but for its digest.
func (o *output) shrink() (freed int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	before := o.log.Size()
	o.log.Shrink()
	return before - o.log.Size()
}
