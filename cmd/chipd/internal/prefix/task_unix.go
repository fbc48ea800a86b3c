//go:build unix

package prefix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// hostLimit is how long a command waits for a host that is frozen or closing.
	hostLimit = 2 * time.Second
	// statusCancelled is a shell's for SIGTERM. The mod knows it too.
	statusCancelled = 128 + int(syscall.SIGTERM)
)

// runAsTask exits as the command did, and returns only if that has not started. It catches
// no signal: however this process ends, its connection does, and the host cancels the task.
func (s session) runAsTask(h host.Host, shell string, call bashCall, output string) {
	claude := agents.Named("claude")
	conversation := os.Getenv(claude.SessionVariable)
	dir, err := os.Getwd()
	if err != nil || conversation == "" || !utf8.ValidString(call.preamble+call.rest+dir+output) {
		return
	}
	params := wire.RunParams{
		ChatID: agents.ChatOf(conversation), ChatTitle: claude.Title, Command: call.command,
		Argv: s.argv(shell, call), Cwd: dir, OutputFile: output, Terminal: s.Attended,
	}
	server := s.connect(h, params.ChatID)
	if server == nil {
		return
	}
	var ran wire.Ran
	if err := server.Call(context.Background(), "task/run", params, &ran); err == nil || errors.Is(err, client.ErrLost) || isCancel(err) {
		exitAs(ran)
	}
}

// argv gives bash its terminal from the start. Claude Code's snapshot turns job control on, so that "kill %1" ends a
// whole job, and a job can use the terminal only if bash hands it over. bash keeps it as descriptor 255. One that has
// not found it, being too old or below another prefix, must do without job control.
func (s session) argv(shell string, call bashCall) []string {
	const redirect = "exec 2>&1; "
	switch {
	case !s.Attended:
		return []string{shell, "-c", wrap(s.Earlier, call.preamble+call.rest)}
	case !strings.Contains(filepath.Base(shell), "bash"):
		return []string{shell, "-c", redirect + wrap(s.Earlier, call.preamble+call.rest)}
	}
	script := call.preamble + ` && { [[ -t 255 ]] || \builtin set +m; }` + call.rest
	if s.Earlier != "" {
		return []string{shell, "-c", redirect + wrap(s.Earlier, script)}
	}
	return []string{shell, "-m", "-c", redirect + "set +m; " + script}
}

// connect returns nil if no host answers in time. It never starts one.
func (s session) connect(h host.Host, chatID string) *client.Client {
	connected := make(chan *client.Client, 1)
	go func() {
		defer close(connected)
		ctx := context.Background()
		link, err := h.Connect(ctx, host.Guest{Dir: s.Workspace})
		if err != nil {
			return
		}
		server, err := client.Open(ctx, link, client.Config{Workspace: s.Workspace})
		if err == nil && server.Call(ctx, "chat/follow", wire.FollowParams{ChatID: chatID}, nil) == nil {
			connected <- server
		}
	}()
	select {
	case server := <-connected:
		return server
	case <-time.After(hostLimit):
		return nil
	}
}

func exitAs(ran wire.Ran) {
	switch {
	case ran.Reason == "cancelled":
		os.Exit(statusCancelled)
	case ran.Reason == "signaled": // Go would catch some signals, and print its stacks
		_ = become(posixShell, "-c", "ulimit -c 0; kill -s "+quote(strings.TrimPrefix(ran.Signal, "SIG"))+" $$")
	case ran.Reason == "exited" && ran.ExitCode != nil:
		os.Exit(*ran.ExitCode)
	}
	fmt.Println("chipd: the command was interrupted, because chipd was stopped while it ran")
	os.Exit(1)
}

// isCancel tells the end of a wait, as by a host that is stopping, from a refusal, which has had no effect.
func isCancel(err error) bool {
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	return refused && (refusal.Code == protocol.CodeRequestCancelled || refusal.Code == jsonrpc2.InternalError)
}
