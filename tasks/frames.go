package tasks

import (
	"hash/crc32"

	"github.com/chipd/chipd/pty"
)

// maxEmptyFrame is the most bytes that are suspected of changing nothing.
const maxEmptyFrame = 512

// frames tells when a full-screen program draws without changing its text. Some
// do that sixty times a second while they wait for a key.
type frames struct {
	sum   uint32 // of the text after the last write
	known bool
}

// repeat follows each write to the screen, and reports whether that left a full screen as it was.
func (f *frames) repeat(screen *pty.Screen, written int) bool {
	last := *f
	*f = frames{}
	if written <= maxEmptyFrame && screen.Cursor().Alternate {
		*f = frames{crc32.ChecksumIEEE(screen.Live(nil)), true}
	}
	return f.known && *f == last
}
