package linelog

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/tasks/internal/digest"
)

// The notes that a log may have beside its segments.
const (
	liveName    = "log.live"    // the lines that followed the segments at the last checkpoint
	indexName   = "log.index"   // the failures
	essenceName = "log.essence" // all that a shrunk log has

	tempName = "log.tmp"
)

const (
	noteHeader  = "chipd-log 1 %d %d %d"
	chunkHeader = "%d %d"

	// maxCount bounds numbers from files and cursors, so that sums cannot overflow.
	maxCount = 1 << 56
)

// A note is a small file that is replaced as a whole: some numbered lines, and
// the totals of the log when it was written.
type note struct {
	lines      int
	bytes, cut int64
	chunks     []digest.Chunk
}

func (n note) write(dir, name string) (size int64, err error) {
	data := fmt.Appendf(nil, noteHeader+"\n", n.lines, n.bytes, n.cut)
	for _, chunk := range n.chunks {
		data = append(fmt.Appendf(data, chunkHeader+"\n", chunk.First, len(chunk.Text)), chunk.Text...)
	}
	temp := filepath.Join(dir, tempName)
	err = os.WriteFile(temp, data, 0o600)
	if err == nil {
		err = atomicfile.Move(temp, filepath.Join(dir, name))
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return int64(len(data)), err
}

// readNote returns as much of a note as is sound, which may be nothing.
func readNote(dir, name string) (note, error) {
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return note{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 2*maxLiveBytes))
	return parseNote(string(data)), err
}

func parseNote(data string) note {
	var n note
	header, rest, _ := strings.Cut(data, "\n")
	if _, err := fmt.Sscanf(header, noteHeader, &n.lines, &n.bytes, &n.cut); err != nil || !inRange(int64(n.lines), n.bytes, n.cut) {
		return note{}
	}
	for next := 1; ; {
		var first, size int
		header, rest, _ = strings.Cut(rest, "\n")
		if _, err := fmt.Sscanf(header, chunkHeader, &first, &size); err != nil || first < next || first > n.lines || size < 1 || size > len(rest) || rest[size-1] != '\n' {
			return n
		}
		text := string(repair([]byte(rest[:size])))
		next = first + strings.Count(text, "\n")
		if next-1 > n.lines {
			return n
		}
		n.chunks, rest = append(n.chunks, digest.Chunk{First: first, Text: text}), rest[size:]
	}
}

func inRange(numbers ...int64) bool {
	for _, n := range numbers {
		if n < 0 || n > maxCount {
			return false
		}
	}
	return true
}
