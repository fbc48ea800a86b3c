package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

const (
	// steadyAfter is how long a line on the task's screen must stay the same to be printed.
	steadyAfter = 500 * time.Millisecond
	// steadyAgainAfter is the same for a line that changed after it was printed.
	steadyAgainAfter = 5 * time.Second
)

// logPrinter prints a log whose last lines, those on the task's screen, may
// still be redrawn.
type logPrinter struct {
	out  *bufio.Writer
	read func(from int) (wire.Page, error)

	next    int                 // the first line that is not both final and printed
	reached int                 // the last line that was printed
	screen  map[int]*screenLine // the lines from next on: at most a screenful
}

type screenLine struct {
	text    string
	since   time.Time
	printed *string
}

func newLogPrinter(out *bufio.Writer, read func(from int) (wire.Page, error)) *logPrinter {
	return &logPrinter{out: out, read: read, next: 1, screen: map[int]*screenLine{}}
}

// printAll prints the rest of the log as it is now.
func (p *logPrinter) printAll() error {
	_, err := p.scan(func(line wire.Line, _ wire.Page) { p.printFinal(line) })
	return cmp.Or(err, p.out.Flush())
}

// printSteady prints, in order, the lines that are final or have stayed the same
// for long enough. It reports whether others only need more time.
func (p *logPrinter) printSteady(now time.Time) (waiting bool, err error) {
	total, err := p.scan(func(line wire.Line, page wire.Page) {
		if page.FinalLines == nil || line.Number <= *page.FinalLines {
			p.printFinal(line)
			return
		}
		seen := p.observe(line, now)
		switch {
		case seen.shown(line.Text):
		case line.Number == page.TotalLines && page.OpenLine:
		case waiting || now.Sub(seen.since) < seen.patience():
			waiting = true
		default:
			p.print(line)
		}
	})
	maps.DeleteFunc(p.screen, func(number int, _ *screenLine) bool { return number > total || number < p.next })
	return waiting, cmp.Or(err, p.out.Flush())
}

func (p *logPrinter) printFinal(line wire.Line) {
	p.print(line)
	p.next = line.Number + 1
}

// scan visits the lines from p.next to the log's end as it is at the first
// page, and marks the gaps between them.
func (p *logPrinter) scan(each func(wire.Line, wire.Page)) (total int, err error) {
	page, err := p.read(p.next)
	total = page.TotalLines
	for from := p.next; err == nil && from <= total; {
		if len(page.Lines) == 0 {
			p.skipTo(from, min(total, page.TotalLines)+1)
			break
		}
		for _, line := range page.Lines {
			p.skipTo(from, line.Number)
			if line.Number > total {
				return total, nil
			}
			each(line, page)
			from = line.Number + 1
		}
		err = p.out.Flush()
		if err == nil && from <= total {
			page, err = p.read(from)
		}
	}
	return total, err
}

// skipTo says which lines were dropped, if the one that came is not the one expected.
func (p *logPrinter) skipTo(expected, number int) {
	if number <= expected {
		return
	}
	if first := max(expected, p.reached+1); first < number {
		fmt.Fprintf(p.out, "[... lines %d-%d were dropped from the log ...]\n", first, number-1)
	}
	p.next = number
}

func (p *logPrinter) observe(line wire.Line, now time.Time) *screenLine {
	seen, ok := p.screen[line.Number]
	if !ok {
		seen = &screenLine{}
		p.screen[line.Number] = seen
	}
	if !ok || seen.text != line.Text {
		seen.text, seen.since = line.Text, now
	}
	return seen
}

func (p *logPrinter) print(line wire.Line) {
	if seen, ok := p.screen[line.Number]; ok {
		if seen.shown(line.Text) {
			return
		}
		seen.printed = new(line.Text)
	}
	p.reached = max(p.reached, line.Number)
	fmt.Fprintln(p.out, line.Text) // Flush reports a failure
}

func (l *screenLine) shown(text string) bool { return l.printed != nil && *l.printed == text }

func (l *screenLine) patience() time.Duration {
	if l.printed != nil {
		return steadyAgainAfter
	}
	return steadyAfter
}
