//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/rpc"
)

// tokens runs the everyday commands through a plain pipe and through "chipd mcp",
// each on a fresh copy of the projects at the same path.
func (b *bench) tokens() {
	installed := b.installPackages("tokens")
	count := func(texts []string) (tokens []int) {
		node := exec.CommandContext(b.ctx, "node", filepath.Join(installed, "count.js"))
		node.Stdin = bytes.NewReader(rpc.Marshal(texts))
		check(json.Unmarshal([]byte(output(node)), &tokens))
		return tokens
	}
	s := b.newSite()
	defer s.close()
	s.env = append(s.env, "MODULES="+filepath.Join(installed, "node_modules"), "npm_config_update_notifier=false")
	piped, told := s.throughPipe(), s.throughMCP()

	var pipeTotal, chipdTotal, whole int
	var lossy, dearest []string
	pipeTokens, chipdTokens := count(textsOf(piped)), count(textsOf(told))
	for i, command := range everyday {
		expect(*told[i].ExitCode == *piped[i].ExitCode, "%q exits with %d, and through chipd: %s", command, *piped[i].ExitCode, told[i].text)
		if told[i].Truncated != nil {
			continue
		}
		whole, pipeTotal, chipdTotal = whole+1, pipeTotal+pipeTokens[i], chipdTotal+chipdTokens[i]
		if lost := lostWords(piped[i].text, told[i].text); len(lost) > 0 {
			lossy = append(lossy, fmt.Sprintf("`%s` lacks %.200q", command, lost))
		}
		if chipdTokens[i]-pipeTokens[i] > 20 {
			dearest = append(dearest, fmt.Sprintf("`%.50s` %d for %d", command, chipdTokens[i], pipeTokens[i]))
		}
	}
	row(fmt.Sprintf("tokens of the %d everyday commands that are not cut, of %d", whole, len(everyday)), "%.3f × a pipe's",
		float64(chipdTotal)/float64(pipeTotal), 1.05, fmt.Sprintf("%d for %d", chipdTotal, pipeTotal), "over 20 more: "+listed(dearest))
	row("those of them that lack a word of the pipe's", "%.0f", float64(len(lossy)), 0, lossy...)
	row("tokens of the tools' descriptions", "%.0f", float64(count([]string{s.descriptions()})[0]), 1600)
}

func textsOf(answers []answer) (texts []string) {
	for _, a := range answers {
		texts = append(texts, a.text)
	}
	return texts
}

var (
	word = regexp.MustCompile(`[\pL\pN_]+`)
	// noFact is what differs between any two runs, and the colours that some programs send to a pipe too.
	noFact = regexp.MustCompile(`\b\d+(\.\d+)?m?s\b| \d\d:\d\d(:\d\d)?\b|\x1b\[\d+m`)
)

// lostWords returns the words and numbers that the text has less often than the original.
// A program may lay them out otherwise on a terminal.
func lostWords(original, text string) (lost []string) {
	left := map[string]int{}
	for _, w := range word.FindAllString(noFact.ReplaceAllString(text, ""), -1) {
		left[w]++
	}
	for _, w := range word.FindAllString(noFact.ReplaceAllString(original, ""), -1) {
		if left[w]--; left[w] < 0 && !slices.Contains(lost, w) {
			lost = append(lost, w)
		}
	}
	return lost
}

// renewProjects fills the workspace afresh.
func (s *site) renewProjects() { output(s.command("sh", "-ec", "rm -rf cobra go zod"+projects)) }

func (s *site) throughPipe() (answers []answer) {
	s.renewProjects()
	for _, command := range everyday {
		cmd := s.command(s.shell, "-c", command)
		text, err := cmd.CombinedOutput()
		expect(cmd.ProcessState != nil, "%q: %w", command, err)
		answers = append(answers, answer{text: string(text), ExitCode: new(cmd.ProcessState.ExitCode())})
	}
	return answers
}

var firstGap = regexp.MustCompile(`\[\.\.\. (?:lines? )?(\d+)`)

// throughMCP makes sure that a result that is cut says how to get the rest, and that this works.
func (s *site) throughMCP() (answers []answer) {
	s.renewProjects()
	m := s.connect()
	defer m.Close()
	for _, command := range everyday {
		told := m.call("execute", params{"command": command})
		expect(told.ExitCode != nil, "%q did not end: %s", command, told.text)
		if told.Truncated != nil {
			heading, _, _ := strings.Cut(told.text, "\n\n")
			gap := firstGap.FindStringSubmatch(told.text)
			expect(gap != nil && strings.Contains(heading, told.ID) && strings.Contains(heading, "from_line"), "%q hides its cut: %s", command, told.text)
			rest := m.call("process_output", params{"process_id": told.ID, "from_line": json.Number(gap[1])}).text
			expect(strings.Contains(rest, "\n\n"+gap[1]+": "), "the rest of %q cannot be read: %s", command, rest)
		}
		answers = append(answers, told)
	}
	return answers
}

// descriptions returns the tools as a model gets them from a server with all options.
func (s *site) descriptions() string {
	m := s.connect("--guard", "--carry-over", "--with-hook")
	defer m.Close()
	var tools []params
	for _, tool := range must(m.ListTools(s.ctx, nil)).Tools {
		tools = append(tools, params{"name": tool.Name, "description": tool.Description, "input_schema": tool.InputSchema})
	}
	return string(rpc.Marshal(tools))
}
