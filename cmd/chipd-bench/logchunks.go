//go:build unix

package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/wire"
)

// A labelledLog is an example of the LogChunks data set.
type labelledLog struct {
	Log   string // its path below the folder "logs"
	Chunk string // the lines that say why the build failed
}

var (
	// The labels have lost some signs and blanks, and kept parts of colour codes.
	incidental = regexp.MustCompile(`\x1b?\[[0-9;]*[mK]|[<&\t\v\f\r\p{Z}]`)
	meaningful = regexp.MustCompile(`([\pL\pN].*){4}`)
	stepExit   = regexp.MustCompile(`exited with [1-9]\d*( during .*)?\.`)
)

func normalise(text string) string { return incidental.ReplaceAllString(text, "") }

// digestQuality measures which share of a log's labelled lines a digest keeps.
func (b *bench) digestQuality() {
	targets := []struct {
		budget       int
		percent      float64
		digest, tail samples
	}{{budget: 4 << 10, percent: 85}, {budget: 16 << 10, percent: 95}}
	if b.logChunks == "" {
		fmt.Printf("| labelled lines of real logs that a digest loses | | | %s | needs -logchunks |\n", notMeasured)
		return
	}
	s := b.serve(b.newStateDir())
	defer s.close()
	for _, example := range readLabels(b.logChunks) {
		id, text, wanted := b.replay(s, example)
		for i := 0; i < len(targets) && len(wanted) > 0; i++ {
			t := &targets[i]
			var report wire.Report
			s.call("task/output", params{"taskId": id, "maxBytes": t.budget}, &report)
			expect(len(report.Output) <= t.budget, "the digest of %s is over its budget", example.Log)
			t.digest = append(t.digest, percentKept(wanted, report.Output))
			t.tail = append(t.tail, percentKept(wanted, text[max(0, len(text)-t.budget):]))
		}
		s.closeChat("logs")
	}
	for _, t := range targets {
		work := fmt.Sprintf("labelled lines of %d real logs that a digest of %d KiB loses", len(t.digest), t.budget>>10)
		row(work, "%.1f%%", 100-t.digest.mean(), 100-t.percent, fmt.Sprintf("the plain tail %.1f%%", 100-t.tail.mean()))
	}
}

func readLabels(dir string) (examples []labelledLog) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, "build-failure-reason", "*", "*.xml"))) {
		var file struct{ Example []labelledLog }
		err := xml.Unmarshal(must(os.ReadFile(path)), &file)
		expect(err == nil, "%s: %w", path, err)
		examples = append(examples, file.Example...)
	}
	expect(len(examples) > 0, "%s has no build-failure-reason/*/*.xml", dir)
	return examples
}

// replay prints a log as a failing command. It returns the task, its text, and
// those labelled lines that are in the text, in normalised form.
func (b *bench) replay(s *server, example labelledLog) (taskID, text string, wanted []string) {
	wanted = slices.Compact(slices.Sorted(strings.SplitSeq(normalise(example.Chunk), "\n")))
	wanted = slices.DeleteFunc(wanted, func(line string) bool { return !meaningful.MatchString(line) })
	raw := must(os.ReadFile(filepath.Join(b.logChunks, "logs", strings.TrimSpace(example.Log))))
	check(os.WriteFile(filepath.Join(b.dir, "ci.log"), untilFailedStep(raw, wanted), 0o600))

	var report wire.Report
	s.call("task/start", params{"chatId": "logs", "command": "cat ci.log; exit 1", "waitMs": patience.Milliseconds()}, &report)
	text = s.readAll(report.Task.ID)
	whole := normalise(text)
	return report.Task.ID, text, slices.DeleteFunc(wanted, func(line string) bool { return !strings.Contains(whole, line) })
}

// untilFailedStep ends a log with the step that holds the labelled lines, as one command's output would end.
func untilFailedStep(raw []byte, wanted []string) []byte {
	whole, last := normalise(string(raw)), 0
	for _, line := range wanted {
		last = max(last, strings.Count(whole[:max(0, strings.Index(whole, line))], "\n"))
	}
	lines := bytes.SplitAfter(raw, []byte("\n"))
	if exit := slices.IndexFunc(lines[last:], stepExit.Match); exit >= 0 {
		lines = lines[:last+exit+1]
	}
	return bytes.Join(lines, nil)
}

func (s *server) readAll(taskID string) string {
	var lines []string
	for from := 1; ; {
		var page wire.Page
		s.call("task/read", params{"taskId": taskID, "fromLine": from, "maxLines": 100000}, &page)
		if len(page.Lines) == 0 {
			return strings.Join(lines, "\n")
		}
		for _, line := range page.Lines {
			lines, from = append(lines, line.Text), line.Number+1
		}
	}
}

func percentKept(wanted []string, text string) float64 {
	text = normalise(text)
	kept := 0
	for _, line := range wanted {
		if strings.Contains(text, line) {
			kept++
		}
	}
	return 100 * float64(kept) / float64(len(wanted))
}

func (s samples) mean() (mean float64) {
	for _, sample := range s {
		mean += sample / float64(len(s))
	}
	return mean
}
