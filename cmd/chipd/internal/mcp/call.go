package mcp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/lazy"
)

// errTimedOut is the cause of a cancellation that no person asked for.
var errTimedOut = errors.New("the client has timed the call out")

// timeoutReason matches how the MCP libraries word that.
var timeoutReason = lazy.Regexp(`(?i)timed?[ _-]?out|deadline`)

// call is one tool call, from its request until its result is written.
type call struct {
	mark    *mcp.RequestExtra
	begunAt time.Time
	wanted  context.Context // ends when the agent cancels the call, and only then
	cancel  context.CancelCauseFunc
	handled chan struct{} // closed once the host has no more to do with it
	end     func()        // closes handled; repeating it is harmless

	reply atomic.Pointer[leasedReply] // the host's latest, until it is committed or released
}

func newCall() *call {
	c := &call{mark: &mcp.RequestExtra{}, begunAt: time.Now(), handled: make(chan struct{})}
	c.wanted, c.cancel = context.WithCancelCause(context.Background())
	c.end = sync.OnceFunc(func() { close(c.handled) })
	return c
}

// cancelFor ends wanted, for the reason that the agent gave.
func (c *call) cancelFor(reason string) {
	if timeoutReason().MatchString(reason) {
		c.cancel(errTimedOut)
	} else {
		c.cancel(nil)
	}
}

func (c *call) timedOut() bool { return errors.Is(context.Cause(c.wanted), errTimedOut) }
