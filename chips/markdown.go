package chips

import "strings"

const (
	minFence    = 3
	fenceCost   = 2*minFence + 2 // bytes that fenced adds to an ordinary text
	maxIDLength = 128
)

// fenced puts text in a code block whose fence is longer than any run of the
// fence's character inside. The block has at most 3*len(text)+fenceCost bytes.
func fenced(text string) string {
	char, run := "`", longestRun(text, '`')
	if run > 16 {
		if tildes := longestRun(text, '~'); tildes < run {
			char, run = "~", tildes
		}
	}
	fence := strings.Repeat(char, max(run+1, minFence))
	return fence + "\n" + text + "\n" + fence
}

// fit returns a text from cut whose fenced block has at most size bytes. cut
// returns at most the bytes that it is asked for, which are never fewer than
// (size-fenceCost)/3.
func fit(size int, cut func(maxBytes int) string) string {
	safe := (size - fenceCost) / 3
	budget := size - fenceCost
	for range 2 {
		text := cut(budget)
		fences := len(fenced(text)) - len(text)
		if len(text)+fences <= size {
			return text
		}
		budget = size - fences
		if budget <= safe {
			break
		}
	}
	return cut(safe)
}

// fencedStart returns a code block of at most size bytes with the start of text.
func fencedStart(text string, size int) string {
	if len(text) > size {
		text = head(text, size) + ellipsis
	}
	text = plain(text)
	return fenced(fit(size, func(maxBytes int) string {
		if len(text) <= maxBytes {
			return text
		}
		return head(text, maxBytes-len(ellipsis)) + ellipsis
	}))
}

// codeSpan puts one line in a code span that nothing inside can close.
func codeSpan(line string) string {
	ticks := strings.Repeat("`", longestRun(line, '`')+1)
	if len(ticks) > 1 || line == "" {
		line = " " + line + " "
	}
	return ticks + line + ticks
}

// taskName returns a task id as a code span. Valid ids come unchanged.
func taskName(id string) string {
	id = strings.ReplaceAll(oneLine(id, maxIDLength), "`", "'")
	return codeSpan(head(id, maxIDLength))
}

func longestRun(text string, char byte) (longest int) {
	for {
		start := strings.IndexByte(text, char)
		if start < 0 {
			return longest
		}
		end := start
		for end < len(text) && text[end] == char {
			end++
		}
		longest, text = max(longest, end-start), text[end:]
	}
}
