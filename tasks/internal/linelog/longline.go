package linelog

import (
	"bytes"
	"slices"

	"github.com/chipd/chipd/tasks/internal/digest"
)

const maxLineBytes = 1 << 20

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
	return digest.AppendCut(dst, line, keep, len(line)-keep, dropped+int64(len(line)))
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
