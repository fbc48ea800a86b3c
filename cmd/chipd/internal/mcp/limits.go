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
	// leastLearnedWait keeps a client's timeouts from ending all waiting.
	leastLearnedWait = time.Second
)

// limits are what the client takes. The host keeps to them.
type limits struct {
	maxBytes int
	maxWait  atomic.Int64 // a time.Duration
}

func newLimits(config Config) *limits {
	l := &limits{maxBytes: config.MaxBytes}
	l.maxWait.Store(int64(config.MaxWait))
	return l
}

// learnTimeout shortens later waits, after the client has given up on a call that took so long.
func (l *limits) learnTimeout(took time.Duration) {
	l.maxWait.Store(min(l.maxWait.Load(), int64(max(took*4/5, leastLearnedWait))))
}

// state puts the limits into the params of a call, less the time that it has spent.
func (l *limits) state(params *wire.CallParams, request *mcp.CallToolRequest, spent time.Duration) {
	left := func(limit time.Duration) *int64 { return new(max(limit-spent, 0).Milliseconds()) }
	params.MaxWaitMs = left(time.Duration(l.maxWait.Load()))
	params.Attach, params.AttachWithinMs = true, left(attentionLimit)
	if budget := cmp.Or(l.maxBytes, agents.OfClient(clientName(request)).ResultBudget); budget > 0 {
		params.MaxBytes = &budget
	}
}
