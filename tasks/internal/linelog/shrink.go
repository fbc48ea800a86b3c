package linelog

import (
	"os"
	"path/filepath"

	"github.com/chipd/chipd/tasks/internal/digest"
)

// essenceBytes is the budget of the digest that a shrunk log keeps.
const essenceBytes = 192 << 10

// Shrink gives up all lines of a closed log but those of one large digest, about
// 200 KiB, from which smaller digests can still be made. It leaves an open or a
// small log as it is.
func (l *Log) Shrink() {
	if l.writer != nil || l.Size() <= essenceBytes*3/2 {
		return
	}
	view := l.View(nil)
	s := view.state()
	essence := note{lines: s.lines, bytes: s.bytes, chunks: s.excerpt(scope{reach: digest.Reach(essenceBytes, s.bytes)}).Essence(essenceBytes)}
	files, err := listFiles(l.dir)
	if err != nil || view.Err() != nil {
		return
	}
	_, err = essence.write(l.dir, essenceName)
	for _, file := range files {
		if file.Name() != essenceName {
			_ = os.Remove(filepath.Join(l.dir, file.Name()))
		}
	}
	if err != nil {
		// A full disk has room now.
		_, err = essence.write(l.dir, essenceName)
	}
	l.kept, l.size = nil, -1
	if err != nil {
		l.kept = new(state)
		l.kept.adopt(essence)
	}
}
