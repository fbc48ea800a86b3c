// Package linelog stores the lines of one task within fixed limits of disk and
// memory, and reads them back as pages, matches and digests.
package linelog

import (
	"os"
	"slices"
)

// A Log holds the output of one task. It is not safe for concurrent use, but
// its Views are.
type Log struct {
	dir    string
	writer *writer // nil once closed
	kept   *state  // what a closed log holds when its disk failed
	lines  int     // that a closed log is known to have had
	size   int64   // of a closed log; negative until known
}

// New starts a log in dir, which must exist. It touches the disk only when there
// is something to write. If a write fails it calls warn, once, and carries on
// from bounded memory, as it does without a warning when dir is "".
func New(dir string, warn func(error)) *Log {
	return &Log{dir: dir, writer: &writer{store: store{dir: dir, warn: warn, failed: dir == ""}}}
}

// Open returns the log stored in dir, closed or left by a crash. It does no I/O
// until it is used. Missing or damaged files give what can be read, and a gap up
// to the number of lines that the log is known to have had.
func Open(dir string, lines int) *Log { return &Log{dir: dir, lines: min(lines, maxCount), size: -1} }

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

// Checkpoint makes all that was appended, and live after it, survive a crash of
// the process.
func (l *Log) Checkpoint(live []byte) {
	w := l.writer
	if w == nil {
		return
	}
	w.flush()
	// Output may stop here for days, so give back the room that a burst needed.
	w.buffer, w.spare, w.shared = append([]byte(nil), w.buffer...), nil, false
	if w.index.Edits() != w.savedEdits || w.cut != w.store.savedCut {
		w.saveIndex()
	}
	text, cut := joinLive(w.buffer, w.dropped, live)
	w.store.saveLive(text, w.cut+cut)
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
	w.settle()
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
	l.writer, l.lines, l.size = nil, w.store.lines, w.store.size()
}

// Persist writes out what a closed log keeps in memory because its disk failed.
// It does nothing for any other log.
func (l *Log) Persist() error {
	if l.kept == nil || l.kept.lines == 0 || l.dir == "" {
		return nil
	}
	for _, seg := range l.kept.segments {
		if seg.text == nil {
			continue
		}
		if err := os.WriteFile(seg.path(l.dir), seg.text, 0o600); err != nil {
			return err
		}
		l.size = -1
	}
	l.kept = nil
	return nil
}

// View captures all appended text, followed by live: the text still on the
// screen, which continues an unfinished line. It does not keep live, and ignores
// it once the log is closed. View does no I/O; a closed log's files are read when
// the View is first used.
func (l *Log) View(live []byte) View {
	w, dir, lines, kept := l.writer, l.dir, l.lines, l.kept
	switch {
	case kept != nil:
		return newView(func() *state {
			return &state{dir: dir, segments: kept.segments, failures: kept.failures, indexed: kept.indexed, lines: kept.lines, bytes: kept.bytes}
		})
	case w == nil:
		return newView(func() *state { return load(dir, lines) })
	}
	s := w.stored()
	s.open, s.recent = true, w.recent
	finished, unfinished := w.buffer[:w.unfinished], w.buffer[w.unfinished:]
	dropped, live := w.dropped, slices.Clone(live)
	w.shared = true
	return newView(func() *state {
		s.addBuffer(finished)
		s.setLive(joinLive(unfinished, dropped, live))
		return s
	})
}

// Size returns the bytes on disk.
func (l *Log) Size() int64 {
	if l.writer != nil {
		l.writer.settle()
		return l.writer.store.size()
	}
	if l.size < 0 {
		files, err := listFiles(l.dir)
		if err != nil {
			return 0
		}
		l.size = 0
		for _, file := range files {
			l.size += file.Size()
		}
	}
	return l.size
}

var newline = []byte{'\n'}
