package linelog

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/chipd/chipd/tasks/internal/digest"
)

// maxSegmentBytes is more than any segment that a store writes.
const maxSegmentBytes = 4 << 20

// load finds out what the files in dir hold, of a log that is known to have had
// at least so many lines.
func load(dir string, lines int) *state {
	s := &state{dir: dir}
	s.loadFiles()
	if lost := lines - s.lines; lost > 0 {
		s.lines += lost
		s.bytes += int64(lost) // each had its newline, and no more is known
	}
	return s
}

func (s *state) loadFiles() {
	files, err := listFiles(s.dir)
	s.noteFailure(err)
	read := func(name string) note {
		if !slices.ContainsFunc(files, func(file fs.FileInfo) bool { return file.Name() == name }) {
			return note{}
		}
		n, err := readNote(s.dir, name)
		s.noteFailure(err)
		return n
	}
	if essence := read(essenceName); essence.lines > 0 {
		s.adopt(essence)
		return
	}
	s.findSegments(files)
	index := read(indexName)
	s.failures, s.indexed = func() []digest.Chunk { return index.chunks }, index.lines
	s.lines, s.bytes = max(s.lines, index.lines), max(s.bytes, index.bytes)+index.cut

	// Lines stored since the checkpoint repeat some of its live lines, and nothing
	// tells which. So the log is either what was stored, or what was checkpointed.
	if live := read(liveName); live.lines > s.lines && len(live.chunks) > 0 {
		s.truncate(live.chunks[0].First - 1)
		s.adopt(live)
	}
}

func listFiles(dir string) (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "log.") && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, info)
			}
		}
	}
	return files, err
}

// findSegments reads only the files whose lines their neighbour's name does not count.
func (s *state) findSegments(files []fs.FileInfo) {
	for _, file := range files {
		seg := segment{size: min(file.Size(), maxSegmentBytes)}
		if _, err := fmt.Sscanf(file.Name(), segmentName, &seg.first, &seg.offset); err == nil && inRange(int64(seg.first)-1, seg.offset) {
			s.segments = append(s.segments, seg)
		}
	}
	slices.SortFunc(s.segments, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for i := range s.segments {
		seg := &s.segments[i]
		seg.count = maxCount
		if i+1 < len(s.segments) {
			seg.count = s.segments[i+1].first - seg.first
		}
		if i+1 == len(s.segments) || s.segments[i+1].offset != seg.offset+seg.size {
			text := s.read(*seg, buffer)
			seg.count, seg.size = bytes.Count(text, newline), int64(len(text))
		}
		s.lines, s.bytes = seg.last(), seg.offset+seg.size
	}
}

// truncate forgets the lines after number last.
func (s *state) truncate(last int) {
	s.segments = slices.DeleteFunc(s.segments, func(seg segment) bool { return seg.first > last })
	for i := range s.segments {
		s.segments[i].count = min(s.segments[i].count, last+1-s.segments[i].first)
	}
}

// adopt appends the lines of a note and takes over its totals.
func (s *state) adopt(n note) {
	for _, chunk := range n.chunks {
		s.segments = append(s.segments, segment{
			first: chunk.First, count: strings.Count(chunk.Text, "\n"), size: int64(len(chunk.Text)), text: []byte(chunk.Text),
		})
	}
	s.lines, s.bytes = n.lines, n.bytes+n.cut
}
