package chips

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis = "…"
	maxScan  = 2048 // bytes of a text that are looked at to make one line of it
	maxPIDs  = 8
)

// head returns at most n bytes from the start of text, in whole characters.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}

// isUnsafe reports whether r could move the cursor, break the line or reorder
// the text around it.
func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// plain returns text as valid UTF-8 with no unsafe characters but "\n" and "\t".
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && isUnsafe(r) {
			return -1
		}
		return r
	}, text)
}

// oneLine returns text as a safe line of at most n characters, with single
// spaces. An ellipsis marks a cut.
func oneLine(text string, n int) string {
	scanned := head(text, maxScan)
	var b strings.Builder
	b.Grow(min(len(scanned), n+len(ellipsis)))
	count, gap := 0, false
	for _, r := range scanned {
		switch {
		case unicode.IsSpace(r):
			gap = count > 0
		case isUnsafe(r):
		case count > n:
			return shorten(b.String(), n)
		default:
			if gap {
				b.WriteByte(' ')
				count++
			}
			b.WriteRune(r)
			count, gap = count+1, false
		}
	}
	if len(scanned) < len(text) {
		b.WriteString(ellipsis)
	}
	return shorten(b.String(), n)
}

// bothEnds is oneLine with the cut in the middle. Long lines of one command, such
// as a compiler's calls under make, often differ only towards their end.
func bothEnds(text string, n int) string {
	line := oneLine(text, n)
	if utf8.RuneCountInString(line) < n-1 || !strings.HasSuffix(line, ellipsis) {
		return line
	}
	end := []rune(oneLine(strings.ToValidUTF8(text[max(len(text)-utf8.UTFMax*n, 0):], ""), utf8.UTFMax*n))
	return shorten(line, n/2) + string(end[max(len(end)-n/2, 0):])
}

// shorten cuts text to at most n characters, the ellipsis included.
func shorten(text string, n int) string {
	if len(text) <= n {
		return text
	}
	count, cut := 0, 0
	for i := range text {
		count++
		if count == n {
			cut = i
		} else if count > n {
			return strings.TrimRight(text[:cut], " ") + ellipsis
		}
	}
	return text
}

// excerpt returns the start of text, safe, in at most the given numbers of
// lines and characters.
func excerpt(text string, lines, chars int) string {
	text = shorten(text, chars)
	if parts := strings.SplitN(text, "\n", lines+1); len(parts) > lines {
		text = strings.Join(parts[:lines], "\n")
		if parts[lines] != "" {
			text = shorten(text+ellipsis, chars)
		}
	}
	return strings.TrimRight(plain(text), " \t\n")
}

// listPIDs lists the first few process ids.
func listPIDs(pids []int) string {
	var names []string
	for _, pid := range pids[:min(len(pids), maxPIDs)] {
		names = append(names, strconv.Itoa(pid))
	}
	if len(pids) > maxPIDs {
		names = append(names, ellipsis)
	}
	return strings.Join(names, ", ")
}
