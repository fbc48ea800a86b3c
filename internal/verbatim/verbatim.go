// Package verbatim describes how the text of a command's output differs from the
// bytes that the command wrote, where a reader cannot see that from the text.
// Escape sequences and redraws are no differences in this sense.
package verbatim

// Differences are those of one output. The zero value says that there are none.
// Its JSON is stored with a task.
type Differences struct {
	CRLF    Lines `json:"crlf,omitzero"`    // they ended in a carriage return and a line feed
	NotUTF8 Lines `json:"notUTF8,omitzero"` // U+FFFD stands for each of their invalid bytes
	Unshown Lines `json:"unshown,omitzero"` // they have lost control characters, or characters past a limit
	Masked  bool  `json:"masked,omitzero"`  // a secret was replaced
	Unended bool  `json:"unended,omitzero"` // no newline followed the last line
}

// Lines sums up a set of an output's lines, which are numbered from 1.
type Lines struct {
	First int `json:"first"`
	Last  int `json:"last"`
	Count int `json:"count"`
}

// Add takes in a line, which must not come before the last one. Repeating it is harmless.
func (l *Lines) Add(number int) {
	if number == l.Last {
		return
	}
	if l.Count == 0 {
		l.First = number
	}
	l.Last = number
	l.Count++
}

// After leaves out the kinds that concern no line after the one with the number.
func (d Differences) After(number int) Differences {
	for _, kind := range []*Lines{&d.CRLF, &d.NotUTF8, &d.Unshown} {
		if kind.Last <= number {
			*kind = Lines{}
		}
	}
	return d
}
