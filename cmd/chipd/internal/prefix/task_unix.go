//go:build unix

package prefix

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"syscall"
	"unicode/utf8"
)

// statusCancelled is a shell's for SIGTERM. The mod knows it too.
const statusCancelled = 128 + int(syscall.SIGTERM)

// These errors of the protocol may come after the start. Any other is a refusal, which has had no effect.
const codeCancelled, codeInternal = "-32800", "-32603"

// runAsTask exits as the command did, and returns only if that has not started. It catches
// no signal: however this process ends, its connection does, and the host cancels the task.
func (s session) runAsTask(shell string, call bashCall, output string) {
	host := s.connect()
	if host == nil {
		return
	}
	dir, err := os.Getwd()
	request := frame(`"id":1,"method":"task/run","params":{"chatId":%s,"chatTitle":"Claude Code","command":%s,"argv":%s,"cwd":%s,"outputFile":%s,"terminal":%t}`,
		jsonString([]byte(s.chatID)), jsonString(call.command), jsonList(s.argv(shell, call), jsonString), jsonString([]byte(dir)), jsonString([]byte(output)), s.attended)
	if err != nil || !utf8.Valid(request) || !isWelcome(host) {
		return
	}
	if _, err := host.Write(request); err != nil {
		return
	}
	reply := readUntil(host, "}}")
	switch code, reason := field(reply, "code"), field(reply, "reason"); {
	case code != "" && code != codeCancelled && code != codeInternal:
		return
	case reason == "exited":
		status, _ := strconv.Atoi(field(reply, "exitCode")) // it comes with this reason
		os.Exit(status)
	case reason == "cancelled":
		os.Exit(statusCancelled)
	case reason == "signaled": // Go would catch some signals, and print its stacks
		signal := bytes.TrimPrefix([]byte(field(reply, "signal")), []byte("SIG"))
		_ = become(posixShell, "-c", "ulimit -c 0; kill -s "+quote(signal)+" $$")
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
	case !s.attended:
		return []string{shell, "-c", s.wrap(slices.Concat(call.preamble, call.rest))}
	case !bytes.Contains([]byte(path.Base(shell)), []byte("bash")):
		return []string{shell, "-c", redirect + s.wrap(slices.Concat(call.preamble, call.rest))}
	}
	script := slices.Concat(call.preamble, []byte(` && { [[ -t 255 ]] || \builtin set +m; }`), call.rest)
	if s.earlier != "" {
		return []string{shell, "-c", redirect + s.wrap(script)}
	}
	return []string{shell, "-m", "-c", redirect + "set +m; " + string(script)}
}
