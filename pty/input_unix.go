//go:build unix

package pty

import "strings"

// lineEnds are the keys after which the kernel's unfinished line is empty:
// Return in both forms, Ctrl-C, Ctrl-D and Ctrl-U.
const lineEnds = "\n\r\x03\x04\x15"

// press blocks while the command does not read, until the terminal closes.
func (k *keyboard) press(next keys) {
	for rest := next.text; rest != ""; {
		var piece []byte
		piece, rest = k.nextPiece(rest)
		if k.device.write(piece) != nil {
			return
		}
	}
	if next.eof {
		modes := k.device.modes()
		eof := []byte{modes.eof}
		if k.lineLength > 0 && modes.lines {
			eof = append(eof, modes.eof) // the first only hands over the unfinished line
		}
		k.lineLength = 0
		_ = k.device.write(eof) // fails only once nobody could read it
	}
}

// nextPiece takes what can be written next. In line mode, a line that the
// kernel would cut is handed over in parts with the end-of-file character.
func (k *keyboard) nextPiece(text string) (piece []byte, rest string) {
	modes := k.device.modes()
	n := min(len(text), maxLine)
	if !modes.lines {
		k.lineLength = 0
		return []byte(text[:n]), text[n:]
	}
	for _, key := range []byte(text[:n]) {
		switch {
		case strings.IndexByte(lineEnds, key) >= 0:
			k.lineLength = 0
		case k.lineLength == maxLine:
			piece = append(piece, modes.eof)
			k.lineLength = 1
		default:
			k.lineLength++
		}
		piece = append(piece, key)
	}
	return piece, text[n:]
}
