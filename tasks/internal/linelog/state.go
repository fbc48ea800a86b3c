package linelog

import (
	"bytes"
	"io"
	"iter"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/chipd/chipd/internal/fault"
	"github.com/chipd/chipd/tasks/internal/digest"
)

// A state is what a log held at one moment. Once a view has it, only unreadable changes.
type state struct {
	unreadable atomic.Pointer[error] // see View.Err

	dir      string
	segments []segment             // in order, the live lines last
	failures func() []digest.Chunk // what the index holds; may be nil
	indexed  int                   // the lines that the index has seen
	lines    int                   // dropped ones included
	bytes    int64                 // of all lines with their "\n", before any cut

	live      segment // the lines that may still change
	liveBytes int64

	open     bool
	recent   []string // while open: the last non-blank lines before buffered
	buffered []byte   // while open: finished lines that are not stored yet
}

func (s *state) addBuffer(lines []byte) {
	s.buffered = lines
	s.addLines(lines)
}

func (s *state) setLive(lines []byte, cut int64) {
	s.live, s.liveBytes = s.addLines(lines), int64(len(lines))+cut
	s.bytes += cut
}

func (s *state) addLines(lines []byte) segment {
	seg := segment{first: s.lines + 1, count: bytes.Count(lines, newline), size: int64(len(lines)), text: lines}
	if seg.count > 0 {
		s.segments = append(s.segments, seg)
	}
	s.lines += seg.count
	s.bytes += seg.size
	return seg
}

// buffers holds the room that segments are read into.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// scan yields runs of whole lines from number from on, each with the number of
// its first line. A run is valid until the next. Lines that are gone are passed over.
func (s *state) scan(segments []segment, from int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		for _, seg := range segments {
			if seg.last() < from {
				continue
			}
			text, first := s.read(seg, buffer), max(from, seg.first)
			text = text[skipLines(text, first-seg.first):]
			if len(text) > 0 && !yield(first, text) {
				return
			}
		}
	}
}

// read returns the whole lines of a segment, as far as its file still has them.
func (s *state) read(seg segment, buffer *[]byte) []byte {
	if seg.text != nil {
		return seg.text
	}
	file, err := os.Open(seg.path(s.dir))
	if err != nil {
		s.noteFailure(err)
		return nil
	}
	defer file.Close()
	*buffer = slices.Grow((*buffer)[:0], int(seg.size))
	n, _ := io.ReadFull(file, (*buffer)[:seg.size])
	text := (*buffer)[:bytes.LastIndexByte((*buffer)[:n], '\n')+1]
	return repair(text[:skipLines(text, seg.count)])
}

// stored returns how many of a segment's lines its file still has.
func (s *state) stored(seg segment) int {
	if seg.text != nil {
		return seg.count
	}
	if info, err := os.Stat(seg.path(s.dir)); err == nil && info.Size() >= seg.size {
		return seg.count
	}
	return bytes.Count(s.read(seg, new([]byte)), newline)
}

func (s *state) noteFailure(err error) {
	if fault.IfTransient(err) != nil {
		s.unreadable.Store(&err)
	}
}

// repair removes what only damage puts in a file: invalid UTF-8, and the zeros
// that a power cut leaves.
func repair(text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, nil)
	}
	return text
}

// skipLines returns the size of the first n of the whole lines in text.
func skipLines(text []byte, n int) (size int) {
	const stride = 4 << 10
	for size+stride < len(text) {
		count := bytes.Count(text[size:size+stride], newline)
		if count >= n {
			break
		}
		size, n = size+stride, n-count
	}
	for ; n > 0 && size < len(text); n-- {
		size += bytes.IndexByte(text[size:], '\n') + 1
	}
	return size
}

// numbered yields whole lines one by one, without their "\n".
func numbered(first int, lines []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for line := range bytes.Lines(lines) {
			if !yield(first, line[:len(line)-1]) {
				return
			}
			first++
		}
	}
}
