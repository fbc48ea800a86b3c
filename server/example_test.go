//go:build unix

package server_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/textproto"
	"os"
	"strconv"

	"github.com/chipd/chipd/server"
)

// A program can hold the server itself, and speak the protocol to it over any
// stream. The names that this example uses are the only ones that are promised.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	chipd := server.New(server.Config{Version: "1.0", StateDir: folder + "/state", Log: slog.Default()})
	editor, stream := net.Pipe()
	served := make(chan int)
	client := server.Client{Dir: folder, Env: os.Environ()}
	go func() { served <- chipd.Serve(context.Background(), stream, stream, client) }()

	replies := bufio.NewReader(editor)
	request(editor, replies, "initialize", `{}`)
	report := request(editor, replies, "task/start", `{"chatId": "main", "command": "echo hello"}`)
	fmt.Println(report["output"])

	editor.Close()
	<-served
	chipd.Close()
	// Output: hello
}

// request sends one request, and skips the notifications that come before its result.
func request(to io.Writer, from *bufio.Reader, method, params string) map[string]any {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": %q, "method": %q, "params": %s}`, method, method, params)
	fmt.Fprintf(to, "Content-Length: %d\r\n\r\n%s", len(body), body)
	for {
		header, err := textproto.NewReader(from).ReadMIMEHeader()
		if err != nil {
			log.Fatal(err)
		}
		length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		var message struct {
			ID     string
			Result map[string]any
		}
		frame, _ := io.ReadAll(io.LimitReader(from, length))
		if json.Unmarshal(frame, &message) == nil && message.ID == method {
			return message.Result
		}
	}
}
