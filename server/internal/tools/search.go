package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const (
	pageLines = 200
	// maxPagedLine is the most of a line that is listed beside others.
	maxPagedLine = 4096
	// leastAround is how much is shown around each match in a line that is longer.
	leastAround = 400
	// markBytes is room for a line's number, or for the mark of a cut in it.
	markBytes = 36
)

// search looks into the log. That is no reading of the result, which stays pending.
func (c *call) search(task *tasks.Task, args outputArgs) (*rpc.Later, error) {
	pattern, err := reply.Pattern("pattern", args.Pattern)
	if err != nil {
		return nil, err
	}
	if args.FromLine < 0 {
		return nil, fmt.Errorf("from_line counts from 1, and cannot be %d", args.FromLine)
	}
	s := task.Snapshot()
	var page tasks.Page
	var failure error
	return &rpc.Later{
		Work: func(ctx context.Context) error {
			page, failure = task.Search(ctx, cmp.Or(args.FromLine, 1), pageLines+1, pattern)
			return ctx.Err()
		},
		Result: func() any {
			if failure != nil {
				return c.refusal(failure)
			}
			res := c.fit(c.outputBytes(args.MaxBytes), func(maxBytes int) result {
				listed := numbered(page.Lines, pattern, maxBytes)
				res := c.resultOf(tasks.Report{Task: s, Output: listed.text, Differences: task.Differences(listed.text, args.FromLine)})
				res.ProcessID = s.ID
				res.addNote(aboutPage(page, pattern != nil, listed)...)
				return res
			})
			return c.answer(res, s, c.Language.OutputRow(s, c.Mask(args.ModelIntent)))
		},
	}, nil
}

func aboutPage(page tasks.Page, searched bool, listed listing) []string {
	sentences := []string{fmt.Sprintf("Lines in the log: %d.", page.Total)}
	if page.Dropped > 0 {
		sentences = append(sentences, fmt.Sprintf("Of those, %d are no longer stored.", page.Dropped))
	}
	switch {
	case searched && len(page.Lines) == 0:
		sentences = append(sentences, "No line that was searched matches; (?i) makes a pattern ignore case.")
	case searched && listed.next > 0:
		sentences = append(sentences, fmt.Sprintf("More lines match; go on with the same pattern and from_line %d.", listed.next))
	case listed.next > 0:
		sentences = append(sentences, fmt.Sprintf("There is more; go on with from_line %d.", listed.next))
	}
	if listed.shortened {
		sentences = append(sentences, "Long lines are cut; a narrower pattern shows the text around its matches.")
	}
	return sentences
}

// A listing is the lines that fit a result.
type listing struct {
	text      string
	next      int  // the number of the first line that does not fit; 0 if all do
	shortened bool // a line has lost a part
}

func numbered(lines []tasks.Line, pattern *regexp.Regexp, maxBytes int) (listed listing) {
	longest := maxBytes - markBytes
	if len(lines) > 1 {
		longest = min(longest, maxPagedLine)
	}
	var entries []string
	size := 0
	for i, line := range lines {
		entry := fmt.Sprintf("%d: %s", line.Number, excerpt(line.Text, pattern, longest))
		if size += len(entry) + 1; size > maxBytes || i == pageLines {
			listed.next = line.Number
			break
		}
		entries, listed.shortened = append(entries, entry), listed.shortened || len(line.Text) > longest
	}
	listed.text = strings.Join(entries, "\n")
	return listed
}

// excerpt returns at most maxBytes of a line: the text around the first matches of
// the pattern, or without one its ends.
func excerpt(line string, pattern *regexp.Regexp, maxBytes int) string {
	if len(line) <= maxBytes {
		return line
	}
	places := [][]int{{0, 0}, {len(line), len(line)}}
	if pattern != nil {
		maxBytes = min(maxBytes, maxPagedLine)
		places = pattern.FindAllStringIndex(line, max(maxBytes/(leastAround+markBytes), 1))
	}
	each := (maxBytes-markBytes)/max(len(places), 1) - markBytes
	var b strings.Builder
	shown := 0
	skipTo := func(at int) {
		if at > shown {
			fmt.Fprintf(&b, "[... %d bytes omitted ...]", at-shown)
			shown = at
		}
	}
	for _, place := range places {
		from := min(max(place[0]-max(each-(place[1]-place[0]), 0)/2, 0), len(line)-each)
		skipTo(from)
		b.WriteString(line[shown:max(from+each, shown)])
		shown = max(from+each, shown)
	}
	skipTo(len(line))
	return strings.ToValidUTF8(b.String(), "")
}
