package chips

import (
	"fmt"

	"github.com/chipd/chipd/internal/verbatim"
)

// Differences tells the model how an output that it is given differs from what the
// command wrote, in a sentence for each kind. Ordinary output gets none.
func Differences(d verbatim.Differences) (sentences []string) {
	for _, kind := range []struct {
		lines  verbatim.Lines
		format string
	}{
		{d.CRLF, "CRLF ends %s."},
		{d.NotUTF8, "Bytes that are not UTF-8 show as \ufffd in %s."},
		{d.Unshown, "Control or invisible characters are left out of %s."},
	} {
		if kind.lines.Count > 0 {
			sentences = append(sentences, fmt.Sprintf(kind.format, nameLines(kind.lines)))
		}
	}
	if d.Masked {
		sentences = append(sentences, "[redacted] stands for a secret and is not in the original.")
	}
	return sentences
}

func nameLines(l verbatim.Lines) string {
	switch l.Count {
	case 1:
		return fmt.Sprintf("output line %d", l.First)
	case l.Last - l.First + 1:
		return fmt.Sprintf("output lines %d-%d", l.First, l.Last)
	default:
		return fmt.Sprintf("%d of output lines %d-%d", l.Count, l.First, l.Last)
	}
}
