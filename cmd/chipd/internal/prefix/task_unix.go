//go:build unix

package prefix

import (
	"fmt"
	"os"
	"path"
	"strings"
	"syscall"
	"unicode/utf8"
)

// statusCancelled is a shell's for SIGTERM. The mod knows it too.
const statusCancelled = 128 + int(syscall.SIGTERM)

// These errors of the protocol may come after the start. Any other is a refusal, which has had no effect.
const codeCancelled, codeInternal = -32800, -32603

// runAsTask exits as the command did, and returns only if that has not started. It catches
// no signal: however this process ends, its connection does, and the host cancels the task.
func (s session) runAsTask(shell string, call bashCall, output string) {
	dir, err := os.Getwd()
	if err != nil || !utf8.ValidString(call.preamble+call.rest+dir+output) {
		return
	}
	h := connect(s.Host, s.Workspace)
	if h == nil {
		return
	}
	_, err = h.socket.WriteString(request("initialize", object{"capabilities": object{}}) +
		request("chat/follow", object{"chatId": s.ChatID}) +
		request("task/run", object{
			"chatId": s.ChatID, "chatTitle": "Claude Code", "command": call.command,
			"argv": s.argv(shell, call), "cwd": dir, "outputFile": output, "terminal": s.Attended,
		}))
	if err != nil {
		return
	}
	switch r := h.await("task/run"); {
	case r.Error.Code != 0 && r.Error.Code != codeCancelled && r.Error.Code != codeInternal:
		return
	case r.Result.Reason == "exited":
		os.Exit(r.Result.ExitCode)
	case r.Result.Reason == "cancelled":
		os.Exit(statusCancelled)
	case r.Result.Reason == "signaled": // Go would catch some signals, and print its stacks
		_ = become(posixShell, "-c", "ulimit -c 0; kill -s "+quote(strings.TrimPrefix(r.Result.Signal, "SIG"))+" $$")
	}
	fmt.Println("chipd: the command was interrupted, because chipd was stopped while it ran")
	os.Exit(1)
}

// argv gives bash its terminal from the start. Claude Code's snapshot turns job control on, so that "kill %1" ends a
// whole job, and a job can use the terminal only if bash hands it over. bash keeps it as descriptor 255. One that has
// not found it, being too old or below another prefix, must do without job control.
func (s session) argv(shell string, call bashCall) []string {
	const redirect = "exec 2>&1; "
	switch {
	case !s.Attended:
		return []string{shell, "-c", wrap(s.Earlier, call.preamble+call.rest)}
	case !strings.Contains(path.Base(shell), "bash"):
		return []string{shell, "-c", redirect + wrap(s.Earlier, call.preamble+call.rest)}
	}
	script := call.preamble + ` && { [[ -t 255 ]] || \builtin set +m; }` + call.rest
	if s.Earlier != "" {
		return []string{shell, "-c", redirect + wrap(s.Earlier, script)}
	}
	return []string{shell, "-m", "-c", redirect + "set +m; " + script}
}
