package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastCancelLimit is short, since a wait that ends meanwhile consumes a result for nobody.
const lastCancelLimit = 250 * time.Millisecond

// lastCommitLimit is how long the end waits for a result that is being written.
const lastCommitLimit = 5 * time.Second

// agent is the MCP connection. It follows tool calls on the wire, because the
// SDK tells a handler neither whether its result was written nor why a call was cancelled.
type agent struct {
	mcp.Connection
	transport mcp.Transport
	gone      chan error // receives the first failure to read or write

	delivering sync.RWMutex // each delivery reads it, and leave locks it for good

	mu     sync.Mutex
	byID   map[jsonrpc.ID]*call
	byMark map[*mcp.RequestExtra]*call // what a handler has instead of the id
}

func newAgent(transport mcp.Transport) *agent {
	return &agent{transport: transport, gone: make(chan error, 1), byID: map[jsonrpc.ID]*call{}, byMark: map[*mcp.RequestExtra]*call{}}
}

// Connect makes the agent its own transport.
func (a *agent) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	a.Connection, err = a.transport.Connect(ctx)
	return a, err
}

func (a *agent) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := a.Connection.Read(ctx)
	request, ok := message.(*jsonrpc.Request)
	switch {
	case err != nil:
		a.lose(err)
	case ok && request.Method == "tools/call" && request.IsCall():
		a.begin(request)
	case ok && request.Method == "notifications/cancelled":
		a.cancel(request.Params)
	}
	return message, err
}

func (a *agent) Write(ctx context.Context, message jsonrpc.Message) error {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return a.write(ctx, message)
	}
	c := a.finish(response.ID)
	if c == nil {
		return a.write(ctx, message)
	}
	reply := c.reply.Swap(nil)
	if c.wanted.Err() != nil {
		reply.release()
		return nil
	}
	a.delivering.RLock()
	defer a.delivering.RUnlock()
	if err := a.write(ctx, message); err != nil {
		reply.release()
		return err
	}
	reply.commit()
	return nil
}

func (a *agent) write(ctx context.Context, message jsonrpc.Message) error {
	err := a.Connection.Write(ctx, message)
	if err != nil && ctx.Err() == nil {
		a.lose(err)
	}
	return err
}

func (a *agent) lose(cause error) {
	select {
	case a.gone <- cause:
	default:
	}
}

func (a *agent) begin(request *jsonrpc.Request) {
	c := newCall()
	request.Extra = c.mark
	a.mu.Lock()
	defer a.mu.Unlock()
	// The SDK refuses a second call with the id of one that is open.
	if a.byID[request.ID] == nil {
		a.byID[request.ID], a.byMark[c.mark] = c, c
	}
}

func (a *agent) callOf(request *mcp.CallToolRequest) *call {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c, ok := a.byMark[request.Extra]; ok {
		return c
	}
	return newCall() // it took over an id just as that fell free
}

// finish returns the open call that a response answers, if any. A cancellation no
// longer finds it: some clients send one after every answer that they have taken.
func (a *agent) finish(id jsonrpc.ID) *call {
	a.mu.Lock()
	defer a.mu.Unlock()
	c, ok := a.byID[id]
	if ok {
		delete(a.byID, id)
		delete(a.byMark, c.mark)
		c.end()
	}
	return c
}

func (a *agent) cancel(raw json.RawMessage) {
	var params mcp.CancelledParams
	_ = json.Unmarshal(raw, &params) // a malformed one names no call
	id, _ := jsonrpc.MakeID(params.RequestID)
	a.mu.Lock()
	c, ok := a.byID[id]
	a.mu.Unlock()
	if ok {
		c.cancelFor(params.Reason)
	}
}

// leave lets a result that was written be committed, and cancellations reach
// the host. No result is written afterwards.
func (a *agent) leave() {
	delivered := make(chan struct{})
	go func() {
		a.delivering.Lock()
		close(delivered)
	}()
	select {
	case <-delivered:
	case <-time.After(lastCommitLimit):
	}
	ctx, stop := context.WithTimeout(context.Background(), lastCancelLimit)
	defer stop()
	a.mu.Lock()
	calls := slices.Collect(maps.Values(a.byID))
	a.mu.Unlock()
	for _, c := range calls {
		if c.wanted.Err() != nil {
			select {
			case <-c.handled:
			case <-ctx.Done():
			}
		}
	}
}
