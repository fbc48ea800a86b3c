package relay

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// crossingLimit is how long after a result a cancellation counts as having
// crossed it, in which case the agent has thrown that result away.
const crossingLimit = 2 * time.Second

// lastCancelLimit is short, since a wait that ends meanwhile consumes a result for nobody.
const lastCancelLimit = 250 * time.Millisecond

// lastCommitLimit is how long the end waits for a result that is being written.
const lastCommitLimit = 5 * time.Second

// agent is the MCP connection. It follows tool calls on the wire, because the
// SDK tells a handler neither whether its result was written nor of a
// cancellation that comes after it has returned.
type agent struct {
	mcp.Connection
	transport mcp.Transport
	gone      chan error // receives the first failure to read or write

	delivering sync.RWMutex // each delivery reads it, and leave locks it for good

	mu     sync.Mutex
	byID   map[jsonrpc.ID]*call
	byMark map[*mcp.RequestExtra]*call // what a handler has instead of the id
}

// errTimedOut is the cause of a cancellation that no person asked for.
var errTimedOut = errors.New("the client has timed the call out")

// timeoutReason matches how the MCP libraries word that.
var timeoutReason = regexp.MustCompile(`(?i)timed?[ _-]?out|deadline`)

// call is one tool call, from its request until crossingLimit after its result.
type call struct {
	mark    *mcp.RequestExtra
	begunAt time.Time
	wanted  context.Context // ends when the agent cancels the call, and only then
	cancel  context.CancelCauseFunc
	handled chan struct{} // closed once the host has no more to do with it
	end     func()        // closes handled; repeating it is harmless

	// The handler sets these, unless the SDK refuses the call.
	mailbox  atomic.Pointer[mailbox]
	taskID   string
	consumed string // the tool's own result, if the host will not give it again
	room     int    // the bytes that other results may add to it

	carried  []string // what the agent loses if it drops the result; guarded by the mailbox's lock
	answered bool     // guarded by the agent's lock
}

func (c *call) timedOut() bool { return errors.Is(context.Cause(c.wanted), errTimedOut) }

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
	switch request, ok := message.(*jsonrpc.Request); {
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
	defer time.AfterFunc(crossingLimit, func() { a.forget(response.ID, c) })
	mailbox := c.mailbox.Load()
	if mailbox == nil && c.wanted.Err() != nil {
		return nil
	}
	if mailbox == nil {
		return a.write(ctx, message)
	}
	a.delivering.RLock()
	defer a.delivering.RUnlock()
	return mailbox.deliver(ctx, c, func(mail string) (err error) {
		response.Result, err = withBlock(response.Result, mail)
		if err != nil {
			return err
		}
		return a.write(ctx, response)
	})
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

func newCall() *call {
	c := &call{mark: &mcp.RequestExtra{}, begunAt: time.Now(), handled: make(chan struct{})}
	c.wanted, c.cancel = context.WithCancelCause(context.Background())
	c.end = sync.OnceFunc(func() { close(c.handled) })
	return c
}

func (a *agent) begin(request *jsonrpc.Request) {
	c := newCall()
	request.Extra = c.mark
	a.mu.Lock()
	defer a.mu.Unlock()
	// The SDK refuses a second call with the id of one that is open.
	if earlier, ok := a.byID[request.ID]; !ok || earlier.answered {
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

// finish returns the open call that a response answers, if any.
func (a *agent) finish(id jsonrpc.ID) *call {
	a.mu.Lock()
	defer a.mu.Unlock()
	c, ok := a.byID[id]
	if !ok || c.answered {
		return nil
	}
	c.answered = true
	c.end()
	return c
}

func (a *agent) forget(id jsonrpc.ID, c *call) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.byMark, c.mark)
	if a.byID[id] == c {
		delete(a.byID, id)
	}
}

func (a *agent) cancel(raw json.RawMessage) {
	var params mcp.CancelledParams
	_ = json.Unmarshal(raw, &params) // a malformed one names no call
	id, _ := jsonrpc.MakeID(params.RequestID)
	a.mu.Lock()
	c, ok := a.byID[id]
	a.mu.Unlock()
	if !ok {
		return
	}
	if timeoutReason.MatchString(params.Reason) {
		c.cancel(errTimedOut)
	} else {
		c.cancel(nil)
	}
	if mailbox := c.mailbox.Load(); mailbox != nil {
		mailbox.takeBack(c)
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

// withBlock adds a text block to an encoded tool result, unless the text is empty.
func withBlock(result json.RawMessage, text string) (json.RawMessage, error) {
	if text == "" {
		return result, nil
	}
	var fields map[string]any
	if err := json.Unmarshal(result, &fields); err != nil {
		return nil, err
	}
	content, _ := fields["content"].([]any)
	fields["content"] = append(content, &mcp.TextContent{Text: text})
	return json.Marshal(fields)
}
