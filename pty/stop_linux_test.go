package pty

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/pty/internal/proc"
)

func TestCancelEndsAChainOfForksInASessionOfItsOwn(t *testing.T) {
	if !proc.ListsChildren() {
		t.Skip("orphans are known by their session alone")
	}
	const chain = `trap "" TERM; chain() { [ $1 = 0 ] || chain $(($1 - 1)) & }; chain 20000; echo up`
	s := begin(t, Start, command(t, program(t, "setsid")+" bash -c '"+chain+"'"))
	s.awaitText("up")

	assert.Empty(t, s.Stop())

	eventually(t, func() bool { return isClosed(s.Gone()) })
	assert.False(t, s.Lost(), "the supervisor saw the last of them end")
}
