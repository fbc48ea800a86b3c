//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/wire"
)

// worker is an agent that states no need of its own accord, and follows a failed command's advice once.
type worker struct {
	agent
	home       string
	blocked    []string // what was refused to commands that succeeded all the same
	reruns     int
	transcript string
}

var advice = regexp.MustCompile(`again with needs (\[.*?\])`)

// advised returns the needs that a result's text advises.
func advised(text string) (needs []string) {
	if strings.Contains(text, `need "unsandboxed"`) {
		return []string{"unsandboxed"}
	}
	if match := advice.FindStringSubmatch(text); match != nil {
		check(json.Unmarshal([]byte(match[1]), &needs))
	}
	return needs
}

// do fails unless the command succeeds, at once or as advised.
func (w *worker) do(command string) {
	reply := w.try(command, nil)
	if needs := advised(reply.Text); needs != nil && !succeeded(reply.Task) {
		w.reruns++
		reply = w.try(command, needs)
	}
	expect(succeeded(reply.Task), "`%s` did not succeed", command)
	for _, refusal := range reply.Task.Blocked {
		w.blocked = append(w.blocked, refusal.Target)
	}
}

func (w *worker) try(command string, needs []string) wire.CallResult {
	reply := w.attempt(command, needs)
	w.transcript += "\n$ " + command + "\n" + w.shorten(reply.Text) + "\n"
	return reply
}

func listed(items []string) string {
	return cmp.Or(strings.Join(slices.Compact(slices.Clone(items)), ", "), "nothing")
}

func (w *worker) shorten(text string) string { return strings.ReplaceAll(text, w.home, "~") }
