package linelog

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/internal/fault"
	"github.com/chipd/chipd/tasks/internal/digest"
)

const (
	segmentBytes = 1 << 20 // a file takes no further batch past this
	maxLiveBytes = 2 << 20 // of one checkpoint

	// Of the 64 MiB, the rest is for two copies of the checkpoint and the index.
	diskBytes      = 59 << 20
	diskStartBytes = 8 << 20

	// Text that fits the largest budget stays whole even without a disk.
	memoryBytes      = 1<<20 + 1
	memoryStartBytes = 128 << 10
)

// A segment is a run of whole lines, in a file or in memory.
type segment struct {
	first, count int    // line numbers
	offset, size int64  // among all bytes that were ever stored
	text         []byte // nil for a file
}

const segmentName = "log.%d.%d"

func (s segment) last() int { return s.first + s.count - 1 }

func (s segment) path(dir string) string {
	return filepath.Join(dir, fmt.Sprintf(segmentName, s.first, s.offset))
}

// A store keeps the start and the end of the finished lines: on disk until a
// write fails, and from then on in memory.
type store struct {
	dir    string
	warn   func(error)
	failed bool

	segments []segment
	file     *os.File // of the last segment
	lines    int
	bytes    int64

	liveSize, indexSize int64
	savedCut            int64
}

// add stores whole lines. It does not keep them.
func (s *store) add(lines []byte) {
	batch := segment{first: s.lines + 1, count: bytes.Count(lines, newline), offset: s.bytes, size: int64(len(lines))}
	s.lines += batch.count
	s.bytes += batch.size
	if !s.failed {
		s.check(s.write(batch, lines))
	}
	if s.failed {
		s.remember(batch, lines)
	}
}

func (s *store) write(batch segment, lines []byte) error {
	if s.file != nil && s.segments[len(s.segments)-1].size >= segmentBytes {
		if err := s.closeFile(); err != nil {
			return err
		}
	}
	for s.held(false)+batch.size > diskBytes {
		oldest := slices.IndexFunc(s.segments, func(seg segment) bool { return seg.offset >= diskStartBytes })
		if err := remove(s.segments[oldest].path(s.dir)); err != nil {
			return err
		}
		s.segments = slices.Delete(s.segments, oldest, oldest+1)
	}
	if s.file == nil {
		file, err := os.OpenFile(batch.path(s.dir), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		s.file, s.segments = file, append(s.segments, segment{first: batch.first, offset: batch.offset})
	}
	if _, err := s.file.Write(lines); err != nil {
		return err
	}
	last := &s.segments[len(s.segments)-1]
	last.count += batch.count
	last.size += batch.size
	return nil
}

// remember keeps a batch in memory, at the cost of older ones past the start.
func (s *store) remember(batch segment, lines []byte) {
	if n := len(s.segments); n > 0 && s.segments[n-1].text != nil && s.segments[n-1].size < batchBytes/2 {
		last := &s.segments[n-1]
		last.text, last.count, last.size = append(last.text, lines...), last.count+batch.count, last.size+batch.size
	} else {
		batch.text = slices.Clone(lines)
		s.segments = append(s.segments, batch)
	}
	for s.held(true) > memoryBytes {
		// The last two stay, so that a huge line does not push out all before it.
		oldest := slices.IndexFunc(s.segments, func(seg segment) bool { return seg.text != nil && seg.offset >= memoryStartBytes })
		if oldest < 0 || oldest >= len(s.segments)-2 {
			return
		}
		s.segments = slices.Delete(s.segments, oldest, oldest+1)
	}
}

// held returns the bytes of the segments in memory, or of those on disk.
func (s *store) held(inMemory bool) (size int64) {
	for i := range s.segments {
		if (s.segments[i].text != nil) == inMemory {
			size += s.segments[i].size
		}
	}
	return size
}

func (s *store) size() int64 { return s.held(false) + s.liveSize + s.indexSize }

// saveLive replaces the checkpoint with whole lines that follow the stored ones.
func (s *store) saveLive(text []byte, cut int64) {
	if len(text) == 0 {
		s.removeLive()
		return
	}
	n := note{lines: s.lines + bytes.Count(text, newline), bytes: s.bytes + int64(len(text)), cut: cut}
	if len(text) > maxLiveBytes {
		_, text, _ = bytes.Cut(text[len(text)-maxLiveBytes:], newline)
	}
	n.chunks = []digest.Chunk{{First: n.lines + 1 - bytes.Count(text, newline), Text: string(text)}}
	s.save(liveName, n, &s.liveSize)
}

func (s *store) removeLive() {
	if s.liveSize > 0 {
		s.check(remove(filepath.Join(s.dir, liveName)))
		s.liveSize = 0
	}
}

func (s *store) saveIndex(failures []digest.Chunk, cut int64) {
	s.savedCut = cut
	s.save(indexName, note{lines: s.lines, bytes: s.bytes, cut: cut, chunks: failures}, &s.indexSize)
}

func (s *store) save(name string, n note, size *int64) {
	if s.failed {
		return
	}
	written, err := n.write(s.dir, name)
	s.check(err)
	if err == nil {
		*size = written
	}
}

func (s *store) close() {
	s.check(s.closeFile())
	if !s.failed {
		s.removeLive()
	}
}

func (s *store) closeFile() error {
	file := s.file
	if file == nil {
		return nil
	}
	s.file = nil
	return file.Close()
}

// check gives up the disk at the first error.
func (s *store) check(err error) {
	if err == nil || s.failed {
		return
	}
	s.failed = true
	_ = s.closeFile()
	s.warn(fmt.Errorf("cannot store a task's output, so only part of it is kept, in memory: %w", err))
}

func remove(path string) error { return fault.WhileInUse(func() error { return os.Remove(path) }) }
