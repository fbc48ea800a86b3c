package linelog

import (
	"bytes"
	"slices"
	"sync"

	"github.com/chipd/chipd/tasks/internal/digest"
)

const (
	batchBytes     = 128 << 10 // of finished lines, that gather in memory before a write
	unindexedBytes = 32 << 20  // well below diskBytes, past which lines are dropped
)

// A writer is the part of a Log that exists only while it is open.
type writer struct {
	store   store
	index   digest.Index
	indexed int      // lines
	recent  []string // the last non-blank lines in store; replaced, never changed

	// buffer holds finished lines and, from unfinished on, the start of the next.
	// While shared, views share it, so it may only be appended to.
	buffer     []byte
	unfinished int
	shared     bool
	dropped    int64 // bytes missing from the middle of the unfinished line

	// A flood's batch is stored while the next one gathers. Until settle, the store is that goroutine's.
	storing sync.WaitGroup
	behind  []byte // that batch, or nil
	spare   []byte // an earlier one's room, which no view shares

	cut        int64 // bytes that finished lines lost
	savedEdits int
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
		w.beginFlush()
	}
}

// own makes the buffer safe to overwrite.
func (w *writer) own() {
	if w.shared {
		w.buffer, w.shared = slices.Clone(w.buffer), false
	}
}

// flush moves the finished lines from the buffer to the store.
func (w *writer) flush() {
	w.beginFlush()
	w.settle()
}

func (w *writer) beginFlush() {
	lines, rest := w.buffer[:w.unfinished], w.buffer[w.unfinished:]
	if len(lines) == 0 {
		return
	}
	w.settle()
	w.storing.Go(func() { w.store.add(lines) })
	w.recent, w.behind = lastLines(w.recent, lines, maxLast), lines
	w.buffer, w.spare, w.unfinished = w.spare[:0], lines, 0
	w.buffer = append(w.buffer, rest...)
	if w.shared {
		w.spare, w.shared = nil, false
	}
}

// settle waits for the batch that is being stored, if any.
func (w *writer) settle() {
	w.storing.Wait()
	lines := w.behind
	w.behind = nil
	if lines != nil && w.needsIndex() {
		w.addToIndex(w.store.lines+1-bytes.Count(lines, newline), lines)
	}
}

// needsIndex reports whether the log has lost text or soon may. Until then a
// digest finds the failures when it is asked for, and output does not pay for it.
func (w *writer) needsIndex() bool {
	return w.store.bytes > unindexedBytes || w.store.failed || w.cut > 0
}

// addToIndex indexes the lines just stored, after all earlier ones.
func (w *writer) addToIndex(first int, lines []byte) {
	if w.indexed+1 == first {
		w.index.Add(first, lines)
	} else {
		s := w.stored()
		for number, stored := range s.scan(s.segments, w.indexed+1) {
			w.index.Add(number, stored)
		}
	}
	w.indexed = w.store.lines
}

// saveIndex stores the index, unless the log is so small that it is as quickly made again.
func (w *writer) saveIndex() {
	if w.needsIndex() && w.store.bytes > segmentBytes/2 {
		w.savedEdits = w.index.Edits()
		w.store.saveIndex(w.index.Snapshot()(), w.cut)
	}
}

// stored captures what has left the buffer.
func (w *writer) stored() *state {
	w.settle()
	return &state{
		dir: w.store.dir, segments: slices.Clone(w.store.segments), failures: w.index.Snapshot(),
		indexed: w.indexed, lines: w.store.lines, bytes: w.store.bytes + w.cut,
	}
}
