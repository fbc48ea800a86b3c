package proxy

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// neighbourLimit is how long the editor is kept waiting for a neighbour, which is then left.
	neighbourLimit = 10 * time.Second
	// revisionsPerJoin sets the revisions of each connection above those of the
	// last, since a new host counts from the start again.
	revisionsPerJoin = 1 << 32
)

// neighbour is the connection to a host of which the editor sees only some
// chats. It is safe for concurrent use.
type neighbour struct {
	link          *host.Link
	editor        *editor
	firstRevision int64
	gone          chan struct{} // closed when read has returned

	mu      sync.Mutex
	chatIDs []string                    // those that the editor sees
	chatOf  map[string]string           // by the id of each task that it has heard of
	drawn   map[string]bool             // the chats of which it has been told
	owed    map[jsonrpc2.ID]bool        // its requests without a reply; nil once the host is gone
	asked   map[jsonrpc2.ID]chan []byte // the same for those of ask
	asks    int
}

func newNeighbour(link *host.Link, editor *editor, number int64) *neighbour {
	link.OnFreeze(link.Fail)
	return &neighbour{
		link: link, editor: editor, firstRevision: number * revisionsPerJoin, gone: make(chan struct{}),
		chatOf: map[string]string{}, drawn: map[string]bool{}, owed: map[jsonrpc2.ID]bool{}, asked: map[jsonrpc2.ID]chan []byte{},
	}
}

// post sends a frame; a host that is gone shows on reading.
func (n *neighbour) post(frame []byte) { _, _ = n.link.Write(frame) }

// show sets the chats that the editor sees, and tells it of their chips if they are others than before.
func (n *neighbour) show(chatIDs []string) {
	n.mu.Lock()
	same := slices.Equal(n.chatIDs, chatIDs)
	n.chatIDs = chatIDs
	n.mu.Unlock()
	if same {
		return
	}
	for _, chat := range n.list("chips/list")["chats"] {
		n.editor.post(rpc.Notification("chips/didChange", chat))
	}
}

// forward sends the request if it is about one of the chats, and reports whether it is.
func (n *neighbour) forward(request jsonrpc2.RequestMessage, about subject) bool {
	n.mu.Lock()
	if about.ChatID == "" {
		about.ChatID = n.chatOf[about.TaskID]
	}
	ours := n.owed != nil && slices.Contains(n.chatIDs, about.ChatID)
	if call, ok := request.(*jsonrpc2.Call); ours && ok {
		n.owed[call.ID()] = true
	}
	if ours && about.TaskID != "" {
		n.chatOf[about.TaskID] = about.ChatID
	}
	n.mu.Unlock()
	if ours {
		n.post(rpc.Frame(jsonrpc2.AppendMessage(nil, request)))
	}
	return ours
}

// list returns what the editor may see of chips/list or task/list; nothing if the host fails.
func (n *neighbour) list(method string) (lists map[string][]object) {
	_ = json.Unmarshal(n.ask(method, nil), &lists)
	return lists
}

// ask blocks for the result of a request of the forwarder's own. If there is
// none, it leaves the host and returns nil.
func (n *neighbour) ask(method string, params []byte) (result []byte) {
	reply := make(chan []byte, 1)
	n.mu.Lock()
	n.asks++
	id := jsonrpc2.NewStringID(fmt.Sprint("chipd-forwarder-", n.asks))
	n.asked[id] = reply
	n.mu.Unlock()
	n.post(rpc.Frame(jsonrpc2.AppendCall(nil, id, method, params)))
	select {
	case result = <-reply:
	case <-n.gone:
	case <-time.After(neighbourLimit):
	}
	if result == nil {
		n.link.Close()
	}
	return result
}

// read passes the host's messages on until it is gone.
func (n *neighbour) read() {
	defer close(n.gone)
	defer n.link.Close()
	frames := bufio.NewReader(n.link)
	for {
		body, _, err := readFrame(frames)
		if err != nil || body == nil {
			return
		}
		if frame := n.translate(body); frame != nil {
			n.editor.post(frame)
		}
	}
}

// translate returns the frame for the editor, or nil if the message is not for it.
func (n *neighbour) translate(body []byte) []byte {
	message, _ := jsonrpc2.DecodeMessage(body) // a host sends nothing else
	n.mu.Lock()
	defer n.mu.Unlock()
	switch message := message.(type) {
	case *jsonrpc2.Response:
		result := n.filter(message.Result())
		if asker, ok := n.asked[message.ID()]; ok {
			delete(n.asked, message.ID())
			asker <- result
			return nil
		}
		delete(n.owed, message.ID())
		return rpc.Frame(jsonrpc2.AppendResponse(nil, message.ID(), result, message.Err()))
	case *jsonrpc2.Notification:
		if message.Method() != "chips/didChange" {
			return rpc.Frame(body)
		}
		var chat object
		if json.Unmarshal(message.Params(), &chat) == nil && n.admitChat(chat) {
			return rpc.Notification(message.Method(), chat)
		}
	}
	return nil
}

// filter takes other chats out of a result, and notes the tasks in it. It needs n.mu.
func (n *neighbour) filter(result []byte) []byte {
	var parts struct {
		Chats, Tasks []object
		Task         object
	}
	_ = json.Unmarshal(result, &parts) // any other result passes as it is
	switch {
	case parts.Chats != nil:
		return rpc.Marshal(map[string]any{"chats": slices.DeleteFunc(parts.Chats, func(chat object) bool { return !n.admitChat(chat) })})
	case parts.Tasks != nil:
		return rpc.Marshal(map[string]any{"tasks": slices.DeleteFunc(parts.Tasks, func(task object) bool { return !n.admitTask(task) })})
	case parts.Task != nil:
		n.admitTask(parts.Task)
	}
	return result
}

// admitTask reports whether the editor may see the task, and then notes it. It needs n.mu.
func (n *neighbour) admitTask(task object) bool {
	chatID := field[string](task, "chatId")
	if !slices.Contains(n.chatIDs, chatID) {
		return false
	}
	n.chatOf[field[string](task, "id")] = chatID
	return true
}

// admitChat is admitTask for a chat, whose revision it raises.
func (n *neighbour) admitChat(chat object) bool {
	chatID := field[string](chat, "chatId")
	if !slices.Contains(n.chatIDs, chatID) {
		return false
	}
	for _, chip := range field[[]subject](chat, "chips") {
		n.chatOf[chip.TaskID] = chatID
	}
	n.drawn[chatID] = true
	chat["revision"] = rpc.Marshal(n.firstRevision + field[int64](chat, "revision"))
	return true
}

func field[T any](o object, name string) (value T) {
	_ = json.Unmarshal(o[name], &value) // the zero value stands for a missing one
	return value
}

// withdraw follows read: it fails the editor's open requests, and takes the chips away.
func (n *neighbour) withdraw() {
	n.mu.Lock()
	owed, drawn := n.owed, n.drawn
	n.owed = nil
	n.mu.Unlock()
	for id := range owed {
		n.editor.post(rpc.ErrorFrame(id, jsonrpc2.Errorf(protocol.CodeRequestCancelled, "the connection to the host of %s has ended", n.link.Host.Workspace)))
	}
	for chatID := range drawn {
		n.editor.post(rpc.Notification("chips/didChange", wire.Chat{ChatID: chatID, Revision: n.firstRevision + revisionsPerJoin - 1, Chips: []wire.Chip{}}))
	}
}
