// Package linelog stores the lines of one task within fixed limits of disk and
// memory, and reads them back as pages, matches and digests.
package linelog

import (
	"bytes"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/chipd/chipd/tasks/internal/digest"
)

const (
	maxLineBytes = 1 << 20
	batchBytes   = 128 << 10 // finished lines wait in memory until there are this many
)

// A Log holds the output of one task. It is not safe for concurrent use, but
// its Views are.
type Log struct {
	dir    string
	writer *writer // nil once closed
	kept   *state  // what a closed log holds when its disk failed
	size   int64   // of a closed log; negative until known
}

// A writer is the part of a Log that exists only while it is open.
type writer struct {
	store   store
	index   digest.Index
	indexed int      // lines
	recent  []string // the last non-blank lines in store; replaced, never changed

	// buffer holds finished lines and, from unfinished on, the start of the next.
	// While lent, views share it, so it may only be appended to.
	buffer     []byte
	unfinished int
	lent       bool
	dropped    int64 // bytes missing from the middle of the unfinished line

	cut        int64 // bytes that finished lines lost
	savedEdits int
}

// New starts a log in dir, which must exist. It touches the disk only when there
// is something to write. If a write fails it calls warn, once, and carries on
// from bounded memory, as it does without a warning when dir is "".
func New(dir string, warn func(error)) *Log {
	return &Log{dir: dir, writer: &writer{store: store{dir: dir, warn: warn, failed: dir == ""}}}
}

// Open returns the log stored in dir, closed or left by a crash. It does no I/O
// until it is used, and missing or damaged files give what can be read.
func Open(dir string) *Log { return &Log{dir: dir, size: -1} }

// Append adds UTF-8 text, in which "\n" ends a line. It may stop inside a line,
// but not inside a character. A line loses its middle past 1 MiB. Append does
// not keep text, and does nothing on a closed log.
func (l *Log) Append(text []byte) {
	if l.writer == nil {
		return
	}
	for piece := range slices.Chunk(text, batchBytes/2) {
		l.writer.append(piece)
	}
}

func (w *writer) append(piece []byte) {
	end := bytes.IndexByte(piece, '\n')
	if end < 0 {
		w.buffer = append(w.buffer, piece...)
		w.dropMiddle()
		return
	}
	if w.dropped > 0 || len(w.buffer)-w.unfinished+end > maxLineBytes {
		w.buffer, piece = append(w.buffer, piece[:end]...), piece[end:]
		w.finishLongLine()
	}
	w.unfinished = len(w.buffer) + bytes.LastIndexByte(piece, '\n') + 1
	w.buffer = append(w.buffer, piece...)
	if w.unfinished >= batchBytes {
		w.flush()
	}
}

// own makes the buffer safe to overwrite.
func (w *writer) own() {
	if w.lent {
		w.buffer, w.lent = slices.Clone(w.buffer), false
	}
}

// dropMiddle keeps an unfinished line below one and a half times the limit.
func (w *writer) dropMiddle() {
	line := w.buffer[w.unfinished:]
	if len(line) < maxLineBytes*3/2 {
		return
	}
	w.own()
	from, to := maxLineBytes/2, len(line)-maxLineBytes/2
	w.buffer = slices.Delete(w.buffer, w.unfinished+from, w.unfinished+to)
	w.dropped += int64(to - from)
}

func (w *writer) finishLongLine() {
	w.own()
	line := w.buffer[w.unfinished:]
	w.buffer = appendLimited(w.buffer[:w.unfinished], line, w.dropped)
	w.cut += w.dropped + int64(len(line)-len(w.buffer[w.unfinished:]))
	w.dropped = 0
}

// appendLimited appends line within maxLineBytes. Dropped bytes are already
// missing at maxLineBytes/2. Line may lie right at the end of dst.
func appendLimited(dst, line []byte, dropped int64) []byte {
	if dropped == 0 && len(line) <= maxLineBytes {
		return append(dst, line...)
	}
	const keep = (maxLineBytes - digest.MarkBytes) / 2
	head, tail := keep, len(line)-keep
	for head > 0 && !utf8.RuneStart(line[head]) {
		head--
	}
	for tail < len(line) && !utf8.RuneStart(line[tail]) {
		tail++
	}
	dst = digest.AppendMark(append(dst, line[:head]...), dropped+int64(tail-head))
	return append(dst, line[tail:]...)
}

// flush moves the finished lines from the buffer to the store.
func (w *writer) flush() {
	lines, rest := w.buffer[:w.unfinished], w.buffer[w.unfinished:]
	if len(lines) == 0 {
		return
	}
	w.index.Add(w.store.lines+1, lines)
	w.recent = lastLines(w.recent, lines, maxLast)
	w.store.add(lines)
	w.indexed = w.store.lines
	if w.lent {
		w.buffer, w.lent = make([]byte, 0, min(cap(w.buffer), 2*batchBytes)), false
	}
	w.buffer, w.unfinished = append(w.buffer[:0], rest...), 0
}

// Checkpoint makes all that was appended, and live after it, survive a crash of
// the process.
func (l *Log) Checkpoint(live []byte) {
	w := l.writer
	if w == nil {
		return
	}
	w.flush()
	// Output may stop here for days, so give back the room that a burst needed.
	w.buffer, w.lent = append([]byte(nil), w.buffer...), false
	if w.index.Edits() != w.savedEdits || w.cut != w.store.savedCut {
		w.saveIndex()
	}
	text, cut := joinLive(w.buffer, w.dropped, live)
	w.store.saveLive(text, w.cut+cut)
}

// saveIndex stores the index, unless the log is so small that it is as quickly made again.
func (w *writer) saveIndex() {
	if w.store.bytes > segmentBytes/2 {
		w.savedEdits = w.index.Edits()
		w.store.saveIndex(w.index.Snapshot()(), w.cut)
	}
}

// Close ends the log; an unfinished last line counts as a line. Afterwards it
// holds no descriptor and, unless the disk failed, next to no memory. Closing
// again does nothing.
func (l *Log) Close() {
	w := l.writer
	if w == nil {
		return
	}
	if len(w.buffer) > w.unfinished {
		w.append([]byte{'\n'})
	}
	if w.store.bytes == 0 && len(w.buffer) > 0 {
		// Most outputs end here, too small to need an index.
		w.store.add(w.buffer)
	} else {
		w.flush()
		w.saveIndex()
	}
	w.store.close()
	if w.store.failed || w.store.lines == 0 {
		l.kept = w.stored()
	}
	l.writer, l.size = nil, w.store.size()
}

// stored captures what has left the buffer.
func (w *writer) stored() *state {
	return &state{
		dir: w.store.dir, segments: slices.Clone(w.store.segments), failures: w.index.Snapshot(),
		indexed: w.indexed, lines: w.store.lines, bytes: w.store.bytes + w.cut,
	}
}

// View captures all appended text, followed by live: the text still on the
// screen, which continues an unfinished line. It does not keep live, and ignores
// it once the log is closed. View does no I/O; a closed log's files are read when
// the View is first used.
func (l *Log) View(live []byte) View {
	w, dir, kept := l.writer, l.dir, l.kept
	switch {
	case kept != nil:
		return newView(func() *state { return kept })
	case w == nil:
		return newView(sync.OnceValue(func() *state { return load(dir) }))
	}
	s := w.stored()
	s.open, s.recent = true, w.recent
	finished, unfinished := w.buffer[:w.unfinished], w.buffer[w.unfinished:]
	dropped, live := w.dropped, slices.Clone(live)
	w.lent = true
	return newView(sync.OnceValue(func() *state {
		s.addBuffer(finished)
		s.setLive(joinLive(unfinished, dropped, live))
		return s
	}))
}

// joinLive returns the unfinished line and live as whole lines within the limit,
// and how many bytes they lost to it.
func joinLive(unfinished []byte, dropped int64, live []byte) (text []byte, cut int64) {
	joined := live
	if len(unfinished) > 0 {
		joined = slices.Concat(unfinished, live)
	}
	text = make([]byte, 0, min(len(joined), maxLineBytes+len(live))+1)
	for line := range bytes.Lines(joined) {
		line = bytes.TrimSuffix(line, newline)
		cut += dropped + int64(len(line)+len(text))
		text, dropped = appendLimited(text, line, dropped), 0
		cut -= int64(len(text))
		text = append(text, '\n')
	}
	return text, cut
}

// Size returns the bytes on disk.
func (l *Log) Size() int64 {
	if l.writer != nil {
		return l.writer.store.size()
	}
	if l.size < 0 {
		l.size = 0
		for _, file := range listFiles(l.dir) {
			l.size += file.Size()
		}
	}
	return l.size
}

var newline = []byte{'\n'}
