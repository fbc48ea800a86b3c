package tools

import (
	"fmt"
	"path/filepath"
)

func describeExecute(b Box) string {
	turn := "That does not start a new turn, so wait for a result that you need in this one."
	if b.Wake {
		turn = "Set wake_on_exit to be given a new turn for it at once."
	}
	return fmt.Sprintf(`Run a shell command in a terminal on the user's machine, and get its exit code and its output (stdout and stderr together) as a person would have seen it.

The command runs in a fresh non-interactive shell (%s -c), in the workspace. Nothing carries over between calls: not the directory, variables or activated environments. Use workdir, or chain steps with &&.

The call waits for up to timeout (10s by default). That never kills the command: if it is still running, you get its output so far and a background_process_id. Set a longer timeout for a build or test run whose result you need before you can go on.

Set run_in_background for dev servers, watchers and long jobs that you need not wait for; do not use & or nohup. Add ready_pattern to wait until a server is up.

You need not poll or sleep. When a process that you left running finishes, its result comes with the next message to you. %s

If the command asks a question, the call returns with waiting_for_input; answer with process_input. Long output is cut down to its start, its end and the failures in between, and process_output can search the rest, so there is no need to pipe it through head or tail. Secrets show as [redacted]; the command itself sees the real values.`, filepath.Base(b.Shell), turn)
}

const describeOutput = `Get the output of a process from execute that you have not read yet, and its exit code once it has finished.

The call waits for up to wait_timeout, and returns early when the process finishes, asks a question, or prints a line that matches until. Use it when you cannot go on without the result. Do not poll: the result of a finished process comes with the next message to you, unless you have read it here.

To look into output that was cut or that you have read before, give pattern, from_line or both. That returns up to 200 numbered lines at once, without waiting.`

const describeList = `List this chat's processes with their ids: all that are running, then the ten that finished last.`

const describeSignal = `Stop a running process by sending it a signal. The call waits a moment and says whether the process has ended; a process may catch interrupt or terminate and run on. Try terminate first, and kill only if that fails. Prefer this to running kill or pkill, which can miss children or hit the user's own processes.`

const describeInput = `Type into the terminal of a running process, for example to answer its question. End the text with "\n" to press Enter. The call waits briefly and returns the new output.

It is refused at a password prompt: the user answers those in the editor. Never ask the user to tell you a password.`

type executeArgs struct {
	Command         string   `json:"command" jsonschema:"The command line, or a script of several lines."`
	ModelIntent     string   `json:"model_intent,omitzero" max:"65536" jsonschema:"Why you run it, for the user: a short present-participle phrase such as \"Running the tests\". Repeat neither the command nor the word \"background\"; the label adds both."`
	Workdir         string   `json:"workdir,omitzero" max:"4096" jsonschema:"The directory to run in, absolute or relative to the workspace; ~ and variables are not expanded. Default: the workspace."`
	Timeout         duration `json:"timeout,omitzero" jsonschema:"How long to wait for the result, such as \"30s\" or \"5m\". It is no time limit: the command runs on afterwards. Default: 10s, but no wait in the background without ready_pattern."`
	RunInBackground bool     `json:"run_in_background,omitzero" jsonschema:"Leave the command running and return at once, unless ready_pattern or timeout asks for a wait."`
	ReadyPattern    string   `json:"ready_pattern,omitzero" jsonschema:"A regular expression (RE2). The wait ends successfully when a line of output matches, such as \"Listening on\"."`
	WakeOnExit      bool     `json:"wake_on_exit,omitzero" jsonschema:"Be given a new turn as soon as the command finishes, without waiting for the user's next message. Use it when you have work to do with the result."`
}

type outputArgs struct {
	ProcessID   string   `json:"process_id" jsonschema:"The background_process_id from execute, or an id from process_list."`
	WaitTimeout duration `json:"wait_timeout,omitzero" jsonschema:"How long to wait, such as \"30s\" or \"5m\"; \"0s\" for a snapshot. Default: 10s."`
	ModelIntent string   `json:"model_intent,omitzero" max:"65536" jsonschema:"Why you look, for the user: a short present-participle phrase such as \"Waiting for the build\". Repeat neither the command nor the word \"background\"."`
	Until       string   `json:"until,omitzero" jsonschema:"A regular expression (RE2). Stop waiting when an unread line matches."`
	FromLine    int      `json:"from_line,omitzero" jsonschema:"Read the log from this line on, counting from 1. A gap in cut output names its lines."`
	Pattern     string   `json:"pattern,omitzero" jsonschema:"A regular expression (RE2). Search the log for lines that match."`
}

type signalArgs struct {
	ProcessID string `json:"process_id" jsonschema:"The background_process_id from execute, or an id from process_list."`
	Signal    string `json:"signal" enum:"interrupt,terminate,kill" jsonschema:"interrupt is Ctrl-C. terminate (SIGTERM) and kill (SIGKILL) go to the command and all that it started."`
}

type inputArgs struct {
	ProcessID string `json:"process_id" jsonschema:"The background_process_id from execute, or an id from process_list."`
	Text      string `json:"text,omitzero" jsonschema:"What to type, exactly; no newline is added."`
	EOF       bool   `json:"eof,omitzero" jsonschema:"Send end-of-file (Ctrl-D) after the text."`
}
