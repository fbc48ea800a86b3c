package linelog

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

const (
	cursorVersion = 1
	hashBytes     = 4
	// maxHashes is more than a screen has rows. Live lines past it always count as new.
	maxHashes = 2048
)

// A Cursor stands for the text that a reader has had. The zero value is nothing.
type Cursor struct {
	lines  int    // that could no longer change
	bytes  int64  // of those lines
	hashes string // of each live line after them
}

var errCursor = errors.New("not a cursor from an earlier report")

// ParseCursor reverses String. The empty string is the zero Cursor.
func ParseCursor(s string) (Cursor, error) {
	if s == "" {
		return Cursor{}, nil
	}
	if len(s) > 2*maxHashes*hashBytes {
		return Cursor{}, errCursor
	}
	data, err := base64.RawURLEncoding.DecodeString(s)
	if err != nil || len(data) <= crc32.Size {
		return Cursor{}, errCursor
	}
	data = data[1 : len(data)-crc32.Size]
	lines, n := binary.Uvarint(data)
	data = data[max(n, 0):]
	size, n := binary.Uvarint(data)
	c := Cursor{int(lines), int64(size), string(data[max(n, 0):])}
	// Writing it again checks the version, the numbers' encoding and the checksum.
	if !inRange(int64(lines), c.bytes) || len(c.hashes)%hashBytes != 0 || c.String() != s {
		return Cursor{}, errCursor
	}
	return c, nil
}

// String returns an opaque text, never empty, that stays valid after Close and Open.
func (c Cursor) String() string {
	data := binary.AppendUvarint([]byte{cursorVersion}, uint64(c.lines))
	data = append(binary.AppendUvarint(data, uint64(c.bytes)), c.hashes...)
	return base64.RawURLEncoding.EncodeToString(appendHash(data, data))
}

func appendHash(dst, text []byte) []byte {
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(text))
}

// appendLineHash ignores trailing blanks, which a prompt gains when its line ends.
func appendLineHash(dst, line []byte) []byte { return appendHash(dst, bytes.TrimRight(line, " \t")) }

// End returns the cursor of a reader who has had all of the view.
func (v View) End() Cursor {
	s := v.state()
	var hashes []byte
	for _, line := range numbered(0, s.live.text) {
		if len(hashes) < maxHashes*hashBytes {
			hashes = appendLineHash(hashes, line)
		}
	}
	return Cursor{s.lines - s.live.count, s.bytes - s.liveBytes, string(hashes)}
}

// AtStart reports whether the reader has had no line.
func (c Cursor) AtStart() bool { return c.Last() == 0 }

// Before reports whether the reader has had fewer lines than the other.
func (c Cursor) Before(other Cursor) bool { return c.Last() < other.Last() }

// Has reports whether the reader has had the line, as it is now.
func (c Cursor) Has(line Line) bool {
	return line.Number <= c.lines || c.has(line.Number, []byte(line.Text))
}

// Skip returns the cursor of a reader who has also had all lines before the one
// with the number. Digests after it count those lines' bytes all the same.
func (c Cursor) Skip(number int) Cursor {
	if skipped := number - 1 - c.lines; skipped > 0 {
		c.lines, c.hashes = number-1, c.hashes[min(len(c.hashes), skipped*hashBytes):]
	}
	return c
}

// Last returns the number of the last line that the reader may have.
func (c Cursor) Last() int { return c.lines + len(c.hashes)/hashBytes }

// has reports whether the reader has a line after c.lines, as it is now.
func (c Cursor) has(number int, line []byte) bool {
	at := (number - c.lines - 1) * hashBytes
	return number <= c.Last() && c.hashes[at:at+hashBytes] == string(appendLineHash(make([]byte, 0, hashBytes), line))
}
