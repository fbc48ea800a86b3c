//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChipsTakesNoPartOfAPasswordForKeysWhenItsQuestionEnds(t *testing.T) {
	p, editor := placeWithEditor(t)
	asking := editor.StartInBackground(`read -rsp 'Password: ' word; echo "got $word"; sleep 600`)
	w := p.inWindow(80, true, "chips")
	w.await("a answer")
	w.press("azebra")
	w.await("Typing is hidden")

	editor.Do("task/input", P{"taskId": asking.ID, "text": "other\n", "secret": true})
	w.await("Running")
	w.press("-c-q-wörd\r")

	assert.NotContains(t, w.await("prompt"), "zebra")
	assert.Equal(t, "working", editor.Output(asking.ID).Task.Status)
	w.press("q")
	assert.Zero(t, w.status())
	assert.Equal(t, w.modes, w.currentModes())
}

func TestChipsAnswersTheChosenChipAndFollowsANewHost(t *testing.T) {
	p := newHostPlace(t)
	p.start("sleep 600")
	id := p.start(`read -p 'Name? ' name; echo "got $name."`)
	w := p.inWindow(80, true, "chips")
	w.await(`Waiting for input`)

	w.press("\x1b[B\rAnnx\x7fé\r")

	w.await("> ✓")
	output, _, _ := p.commandLine("logs", id)
	assert.Contains(t, output, "got Anné.")
	p.commandLine("stop", "--all")
	w.await("no host is running")
	p.start("sleep 601")
	w.await("sleep 601 · Running")
}

func TestChipsNeedsATerminal(t *testing.T) {
	_, said, status := newPlace(t).piped("", "chips")

	assert.Equal(t, statusError, status)
	assert.Contains(t, said, "needs a terminal")
}
