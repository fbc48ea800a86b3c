package mcp

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
)

// The bounds of Config.MaxBytes.
const (
	LeastMaxBytes    = 1024
	GreatestMaxBytes = 1 << 20
)

const (
	// attentionLimit is how long a call may take and still carry other results.
	// Several clients drop a call on Esc or a timeout without cancelling it, and
	// a reply that nobody reads would take them with it.
	attentionLimit = 2 * time.Second
	// usualWait is below the minute after which several clients give up on a call.
	usualWait = 50 * time.Second
	// leastLearnedWait keeps a client's timeouts from ending all waiting.
	leastLearnedWait = time.Second
)

// limits are what the client takes. The host keeps to them.
type limits struct {
	maxBytes int           // 0 for what the client is known to take
	maxWait  time.Duration // likewise
	learned  atomic.Int64  // a time.Duration that its timeouts have shown; 0 before the first
}

// learnTimeout shortens later waits, after the client has given up on a call that took so long.
func (l *limits) learnTimeout(took time.Duration) {
	wait := int64(max(took*4/5, leastLearnedWait))
	l.learned.Store(min(wait, cmp.Or(l.learned.Load(), wait)))
}

// waitOf returns the longest that a call of the client, which may be nil, may take.
func (l *limits) waitOf(client *mcp.Implementation) time.Duration {
	wait := cmp.Or(l.maxWait, agents.OfClient(cmp.Or(client, &mcp.Implementation{}).Name).LongestWait, usualWait)
	return min(wait, cmp.Or(time.Duration(l.learned.Load()), wait))
}

// state puts the limits into the params of a call, less the time that it has spent.
func (l *limits) state(params *wire.CallParams, request *mcp.CallToolRequest, spent time.Duration) {
	left := func(limit time.Duration) *int64 { return new(max(limit-spent, 0).Milliseconds()) }
	params.MaxWaitMs = left(l.waitOf(request.ClientInfo()))
	params.Attach, params.AttachWithinMs = true, left(attentionLimit)
	if budget := cmp.Or(l.maxBytes, agents.OfClient(clientName(request)).ResultBudget); budget > 0 {
		params.MaxBytes = &budget
	}
}
