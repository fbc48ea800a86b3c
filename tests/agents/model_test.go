//go:build unix

package agenttest

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/chipd/chipd/internal/rpc"
)

// reply is the model's answer: a call of one of chipd's tools or, without one, a word that ends the turn.
type reply struct {
	id        string
	tool      string
	arguments P
}

// request waits for the test to answer it.
type request struct {
	body   string
	answer chan reply
}

// model passes the requests of a conversation to the test, and answers any other, such as for a title, itself.
type model struct {
	write    func(http.ResponseWriter, reply)
	requests chan request
	over     <-chan struct{} // closed with the test; then each turn ends, and so its agent
}

func (m model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the agent reports a broken request
	if r.Method != http.MethodPost || strings.Contains(strings.ToLower(r.URL.Path), "count") {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if text := string(body); !strings.Contains(text, promptMark) || !strings.Contains(text, `"tools":[{`) || strings.Contains(text, "thread_title") {
		m.write(w, reply{id: "aside"})
		return
	}
	asked := request{string(body), make(chan reply, 1)}
	select {
	case m.requests <- asked:
	case <-m.over:
	}
	select {
	case answer := <-asked.answer:
		m.write(w, answer)
	case <-m.over:
		m.write(w, reply{id: "last"})
	}
}

func writeEvents(w io.Writer, events ...P) {
	for _, event := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], rpc.Marshal(event))
	}
}

func writeAnthropic(w http.ResponseWriter, r reply) {
	block, delta, stop := P{"type": "text", "text": ""}, P{"type": "text_delta", "text": "Done."}, "end_turn"
	if r.tool != "" {
		block = P{"type": "tool_use", "id": "toolu_" + r.id, "name": r.tool, "input": P{}}
		delta, stop = P{"type": "input_json_delta", "partial_json": string(rpc.Marshal(r.arguments))}, "tool_use"
	}
	usage := P{"input_tokens": 1, "output_tokens": 1}
	writeEvents(w,
		P{"type": "message_start", "message": P{"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": "scripted", "content": []P{}, "usage": usage}},
		P{"type": "content_block_start", "index": 0, "content_block": block},
		P{"type": "content_block_delta", "index": 0, "delta": delta},
		P{"type": "content_block_stop", "index": 0},
		P{"type": "message_delta", "delta": P{"stop_reason": stop}, "usage": usage},
		P{"type": "message_stop"})
}

func writeOpenAI(w http.ResponseWriter, r reply) {
	item := P{"type": "message", "role": "assistant", "id": "msg_" + r.id, "content": []P{{"type": "output_text", "text": "Done."}}}
	if r.tool != "" {
		item = P{"type": "function_call", "call_id": "call_" + r.id, "namespace": "mcp__chipd", "name": r.tool, "arguments": string(rpc.Marshal(r.arguments))}
	}
	response := P{"id": "resp_" + r.id}
	writeEvents(w,
		P{"type": "response.created", "response": response},
		P{"type": "response.output_item.done", "item": item},
		P{"type": "response.completed", "response": response})
}

func writeGoogle(w http.ResponseWriter, r reply) {
	part := P{"text": "Done."}
	if r.tool != "" {
		part = P{"functionCall": P{"name": r.tool, "args": r.arguments}}
	}
	fmt.Fprintf(w, "data: %s\n\n", rpc.Marshal(P{"candidates": []P{{"content": P{"role": "model", "parts": []P{part}}, "finishReason": "STOP"}}}))
}
