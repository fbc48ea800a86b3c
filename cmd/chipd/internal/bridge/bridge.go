// Package bridge connects an agent's plugin to the shared host. Such a plugin may be able to
// read a child's output but not to write to it, so chips go out as lines and requests come in
// over HTTP. docs/bridge.md has the format.
package bridge

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// Config says whom the bridge serves.
type Config struct {
	Host    host.Host
	Guest   host.Guest // its Dir is the workspace
	Locale  string
	Options wire.Options
	Prefix  bool // the plugin wants a shell prefix
}

// greeting is the first line. Only the plugin reads it, so the token keeps out
// the agent's sandboxed commands, which may be able to reach the socket.
type greeting struct {
	Socket string `json:"socket"`
	Token  string `json:"token"`
	Prefix string `json:"prefix,omitzero"`
	Host   string `json:"host,omitzero"` // its socket, for the prefix
}

type bridge struct {
	token    string
	server   *client.Client
	sessions *sessions
}

// Serve returns when the reader of stdout has gone, the host is lost or the context ends.
func Serve(ctx context.Context, out io.Writer, config Config) error {
	link, err := config.Host.Join(ctx, config.Guest)
	if err != nil {
		return err
	}
	b := &bridge{token: rand.Text(), sessions: newSessions(out)}
	b.server, err = client.Open(ctx, link.ForProgram(), client.Config{Workspace: config.Guest.Dir, Locale: config.Locale, Options: config.Options, OnChips: b.sessions.print})
	if err != nil {
		return err
	}
	defer b.server.Close()
	socket, err := listen(config.Host.StateDir)
	if err != nil {
		return err
	}
	defer socket.remove()
	requests := &http.Server{Handler: b, ReadHeaderTimeout: time.Minute}
	defer requests.Close()
	failed := make(chan error, 1)
	go func() { failed <- requests.Serve(socket) }()
	hello := greeting{Socket: socket.address, Token: b.token}
	if config.Prefix && !link.Alone {
		hello.Host = link.Host.SocketPath()
		if hello.Prefix, err = installPrefix(config.Host.StateDir); err != nil {
			fmt.Fprintln(os.Stderr, "chipd: there is no shell prefix:", err)
		}
	}
	if err := json.NewEncoder(out).Encode(hello); err != nil {
		return err
	}
	select {
	case <-b.server.Lost():
		return client.ErrLost
	case err := <-failed:
		return err
	case <-system.StdoutClosed():
	case <-ctx.Done():
	}
	return nil
}

func (b *bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+b.token)) != 1 {
		http.Error(w, "the token is wrong", http.StatusUnauthorized)
		return
	}
	params := map[string]json.RawMessage{}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, rpc.MaxFrame)).Decode(&params); err != nil || params == nil {
		http.Error(w, "the body must be the params, as a JSON object of up to 8 MiB", http.StatusBadRequest)
		return
	}
	result, err := b.call(r.Context(), strings.TrimPrefix(r.URL.Path, "/"), r.URL.Query().Get("session"), params)
	if refusal, refused := errors.AsType[*jsonrpc2.Error](err); refused {
		http.Error(w, refusal.Message, http.StatusBadRequest)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	} else {
		_, _ = w.Write(rpc.Marshal(result)) // a plugin that has gone needs none
	}
}

func (b *bridge) call(ctx context.Context, method, session string, params map[string]json.RawMessage) (result json.RawMessage, err error) {
	if method == splitMethod {
		return split(params), nil
	}
	if session != "" {
		chatID, err := b.sessions.enter(ctx, b.server, session)
		if err != nil {
			return nil, err
		}
		params["chatId"] = rpc.Marshal(chatID)
	}
	err = b.server.Call(ctx, method, json.RawMessage(rpc.Marshal(params)), &result)
	return result, err
}
