package pty

import "strings"

// returnKey spells each line's end as the Return key. A console takes a line feed for Ctrl-Return.
var returnKey = strings.NewReplacer("\r\n", "\r", "\n", "\r")

// press blocks while the console does not read, until it closes.
func (k *keyboard) press(next keys) {
	text := returnKey.Replace(next.text)
	if end := strings.LastIndexAny(text, "\r\x03"); end >= 0 {
		k.lineLength = len(text) - end - 1
	} else if !strings.HasPrefix(text, "\x1b") { // an answer to the console's query is no part of a line
		k.lineLength += len(text)
	}
	if next.eof {
		text += k.endOfFile()
		k.lineLength = 0
	}
	if text != "" {
		_ = k.device.write([]byte(text)) // fails only once nobody could read it
	}
}

// endOfFile is Ctrl-Z alone on a line where the console edits lines, else Ctrl-D.
func (k *keyboard) endOfFile() string {
	modes := k.device.modes()
	switch {
	case modes.lines && k.lineLength > 0:
		return "\r\x1a\r"
	case modes.lines:
		return "\x1a\r"
	case modes.emulated && k.lineLength > 0:
		return "\x04\x04" // the first only hands over the unfinished line
	default:
		return "\x04"
	}
}
