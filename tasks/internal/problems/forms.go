package problems

import (
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

// runnerPrefix is what a runner of several commands puts before their lines: "[0] ", "web-1 | ", "web:build: ".
const runnerPrefix = `(?:\[[\w :.-]+\] |[\w.-]+ +\| |[\w@/-]+:[\w:-]+: )?`

var (
	// What stands before a place that leads its line: names of tools, and a severity.
	leadingStart = lazy.Regexp(`^` + runnerPrefix + `\s*(?:\[[A-Za-z]+\] +|[A-Za-z/][^\s:]*: ?|ERROR |❌ +)*$`)
	// What stands between such a place and its message.
	leadingEnd = lazy.Regexp("^(?:[-.:]\\d+)*(?::in [`'].*?')?(?::| -|) (\\S.*)")
	// What stands before a place that is a frame of a trace, or points at the source of a message above.
	frameStart = lazy.Regexp(`^` + runnerPrefix + `(?:==\d+==)?[\s│|#]*(?:\(?(?:at|from|by|in|on) .*|\d+ .*|(?:-->|❯|File:|[╭┌]─+\[?) ?.*|\([\w .]+\) |[\w.<>$]+ \()?$`)
	// The forms whose message comes further down.
	announcingStart = lazy.Regexp(`^` + runnerPrefix + `(?:\s*(?:[E|] +)?File "|In )$`)
	announcingEnd   = lazy.Regexp(`^:(?: in \S+| +required from .*)?$`)
	caretLine       = lazy.Regexp(`^` + runnerPrefix + `\s*\^+\s*$`)

	// A label at the start of a message.
	label = lazy.Regexp(`^(?i:(?:fatal )?(error|✖)|(warning|warn|⚠)|(note|info|hint|help|remark))(?::\s*|\s+|$)`)
	// Labels anywhere in a line.
	errorWord = lazy.Regexp(`(?i)\b(?:error|fatal|panic|panicked|exception|assertion)\b(?:[:\[\])!]| at | in | with | .*failed)|` +
		`(?-i:\b[\w.]*(?:Error|Exception)(?:[:)]| \[|$)|ERROR\b|DATA RACE|Sanitizer:|\*\* \(|^E   |^Caused by|^Assertion |Assertion .* failed)|` +
		`^==\d+== (?:invalid|conditional|mismatched|use of|process terminating|.*definitely lost in)`)
	warningWord = lazy.Regexp(`^(?:\S+ ){0,3}?[\[(]?(?:[A-Z]\w+Warning|(?i:warn|warning))(?:[:\[\])]| at | in | \d+| \[)|^\W*(?:DEPRECATION )?WARN(?:ING)?\b|^Deprecat`)
	// The line that names a failed test. What went wrong follows it.
	failedTest = lazy.Regexp(`^[\s#│]*(?:[✗✘✖✕×●] |not ok |\d+\) |(?:--- )?FAIL|Fail(?:ed|ure))|\bFAILED\b|\*failed\*`)
	// A line that ends the search for a headline, since what follows it is no part of a failure.
	unrelated = lazy.Regexp(`^\s*(?:[✓✔√] |ok |PASS|--- PASS|=== RUN|(?:note|help|info): |console\.\w+$|● Console$|stack backtrace:)|\b(?:INFO|DEBUG)\b|\(TODO\)|Found \d+ error`)
	// The line above what a test has logged, which says nothing about its verdict.
	loggedByTest = lazy.Regexp(`^\s*(?:std(?:out|err) \| |console\.\w+$)`)
	// Test runners number the tests that were skipped as they do those that failed.
	numberedTest   = lazy.Regexp(`^\s*\d+\) `)
	skippedHeading = lazy.Regexp(`(?i)^\W*(?:1\) )?(?:pending|skipped)\b|(?:skipped|incomplete|risky) tests?:`)
	// Words that make a remark at a place a failure, even before the command has exited.
	failureWord = lazy.Regexp(`(?i)error|fail|cannot|can't|undefined|unbound|not found|no such|denied|invalid|unexpected|\*\*\*`)

	failedRecipe = lazy.Regexp(`^\S*make(?:\[\d+\])?: \*\*\* \[|: recipe for target `)
	bareTypeName = lazy.Regexp(`^(?:\w*(?:Error|Exception)|Failed)$`)
)

// isLeading reports whether the place starts its line and a message follows it.
func (p *place) isLeading() bool {
	if !leadingStart().MatchString(p.before) || p.message() == "" {
		return false
	}
	// After a mere blank comes a frame's function, unless a label says otherwise.
	return p.after[0] != ' ' || strings.HasPrefix(p.after, " - ") || label().MatchString(p.message()) || p.labelBefore() != ""
}

// announces reports whether the place comes before its message.
func (p *place) announces() bool {
	return announcingStart().MatchString(p.before) ||
		announcingEnd().MatchString(p.after) && leadingStart().MatchString(p.before) && indentOf(p.before) == 0
}

// message returns what follows a leading place.
func (p *place) message() string {
	if match := leadingEnd().FindStringSubmatch(p.after); match != nil {
		return match[1]
	}
	return ""
}

// labelBefore reads the severity in "[ERROR] " or "w: ".
func (p *place) labelBefore() Severity {
	switch before := strings.ToLower(p.before); {
	case strings.Contains(before, "error") || before == "e: ":
		return Error
	case strings.Contains(before, "warn") || before == "w: ":
		return Warning
	}
	return ""
}

// isFrame rules out the lines of grep, which have text right behind the colon.
func (p *place) isFrame() bool {
	quoted := len(p.after) > 1 && p.after[0] == ':' && strings.TrimSpace(p.before) == "" && !strings.HasPrefix(p.after, ":in ")
	return !quoted && frameStart().MatchString(p.before)
}

// headlineSeverity returns "" for a line that announces no problem.
func headlineSeverity(text string) Severity {
	text = strings.TrimLeft(text[:min(len(text), maxMessageBytes)], " \t│")
	switch {
	case strings.Contains(text, "DATA RACE") || strings.Contains(text, "Sanitizer:"):
		return Error
	case warningWord().MatchString(text):
		return Warning
	case failedTest().MatchString(text) || errorWord().MatchString(text):
		return Error
	}
	return ""
}

var quotedSource = lazy.Regexp(`^[\s>]*\d* *[|│]( |$)`)

// isSource recognises a numbered line of a program, or the marks under one.
func isSource(text string) bool {
	return quotedSource().MatchString(text) && !strings.HasPrefix(strings.TrimSpace(text), "│")
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= 0x3040 })
}
