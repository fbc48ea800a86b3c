package tools

import (
	"fmt"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/lazy"
)

// The descriptions and schemas are sent with every request to the model, so a
// test keeps them short.

func describeExecute(b Box) string {
	carrying := "It starts in the workspace. Nothing carries over between calls, so use workdir, or chain steps with &&."
	if b.CarryOver {
		carrying = "As in one terminal window, the directory, exported variables and functions that a foreground command leaves (cd, export, source) apply to later commands, if it ends before the next starts."
	}
	turn := "That starts no new turn, so wait for a result that you need in this one."
	if b.Wake {
		turn = "Set wake_on_exit to get a new turn for it."
	}
	editor := ""
	if b.OpensNoEditor() {
		editor = " " + noEditor
	}
	return fmt.Sprintf(`Run a command in a terminal on the user's machine, with %s. Gives a line with its state, any notes, an empty line, and then only its output, as a person would have seen it. %s

The call waits until the command exits, asks a question (answer with process_input), or has finished a run in watch mode; or until timeout, which never kills it.{limit} Set run_in_background for dev servers and long jobs, not & or nohup.

You need not poll or sleep: when a process that you left running finishes, its result comes %s. %s

Long output is cut to its start, failures and end, and process_output searches the rest, so do not pipe through head or tail. Secrets show as [redacted]; never write that into a file.%s%s`,
		b.Shell(), carrying, b.resultsCome(), turn, editor, b.aboutGuard())
}

func (b Box) aboutGuard() string {
	switch {
	case len(b.Layers) > 0:
		return "\n\n" + describeSandbox(b.Layers)
	case b.Guard:
		return "\n\nMost commands wait for the user's approval; plain ones that only read do not."
	default:
		return ""
	}
}

const noEditor = "Git opens no editor: rebase -i and commit take their text unchanged, unless you set GIT_SEQUENCE_EDITOR or GIT_EDITOR to a sed command or to vi."

// withWaits replaces each {DURATION} with how long a call would really wait, and {limit} with any that the client has.
func withWaits(text string, maxWait time.Duration) string {
	limit := ""
	if maxWait < longestWait {
		limit = " No call waits over " + brief(maxWait) + "; process_output waits again."
	}
	return waitInText().ReplaceAllStringFunc(strings.Replace(text, "{limit}", limit, 1), func(placeholder string) string {
		wait, _ := time.ParseDuration(strings.Trim(placeholder, "{}")) // the pattern matches only durations
		return brief(min(wait, maxWait))
	})
}

var waitInText = lazy.Regexp(`\{\d+(\.\d+)?[sm]\}`)

// resultsCome says when the model gets a result that it did not wait for.
func (b Box) resultsCome() string {
	switch b.ResultsWith {
	case "toolResult":
		return "with your next result from one of these tools"
	case "either":
		return "with the next message to you or your next result from one of these tools"
	default:
		return "with the next message to you"
	}
}

var describeOutput = paragraphs(
	"Get a process's unread output and its status. Waits until it exits, asks a question, becomes ready, finishes its next run in watch mode or prints a match of until. Use it when you cannot go on without the result.",
	"With pattern or from_line it looks into the whole log instead, and gives up to 200 numbered lines at once.",
)

const describeList = `List this chat's processes: all that are running, then the ten that finished last.`

const describeSignal = `Signal a running process, and learn whether it has ended. Try terminate before kill. Prefer this to kill or pkill, which can miss children or hit the user's processes.`

const describeInput = `Type into a running process, and get the output that follows. End the text with "\n" to press Enter. It is refused at a password prompt, which the user answers; never ask them for a password.`

func paragraphs(texts ...string) string { return strings.Join(texts, "\n\n") }

type executeArgs struct {
	Command         string   `json:"command" jsonschema:"The command line, or a script."`
	ModelIntent     string   `json:"model_intent,omitzero" max:"65536" jsonschema:"For the user: a short present-participle phrase such as \"Running the tests\". Repeat neither the command nor the word \"background\"."`
	Workdir         string   `json:"workdir,omitzero" max:"4096" jsonschema:"The directory for this command only; ~ and variables are not expanded."`
	Timeout         duration `json:"timeout,omitzero" jsonschema:"How long to wait. Default: {2m}; in the background none, or {10s} with ready_pattern."`
	RunInBackground bool     `json:"run_in_background,omitzero" jsonschema:"Leave it running and return at once."`
	ReadyPattern    string   `json:"ready_pattern,omitzero" jsonschema:"RE2. Wait until a line matches, such as \"Listening on\"."`
	Terminal        *bool    `json:"terminal,omitzero" jsonschema:"false gives it pipes and no input, for lines exactly as written."`
	MaxBytes        budget   `json:"max_bytes,omitzero" jsonschema:"The most output. Default: 16384, if the client takes that."`
	Needs           needs    `json:"needs,omitzero" jsonschema:"Beyond the sandbox: \"network\", \"write:PATH\" or, as a last resort, \"unsandboxed\"."`
	WakeOnExit      bool     `json:"wake_on_exit,omitzero" jsonschema:"Get a new turn as soon as it finishes."`
}

type outputArgs struct {
	ProcessID   string   `json:"process_id" jsonschema:"From an earlier result."`
	WaitTimeout duration `json:"wait_timeout,omitzero" jsonschema:"Such as \"{5m}\"; \"0s\" for a snapshot. Default: {10s}."`
	ModelIntent string   `json:"model_intent,omitzero" max:"65536" jsonschema:"As for execute, such as \"Waiting for the build\"."`
	Until       string   `json:"until,omitzero" jsonschema:"RE2. Stop waiting when an unread line matches."`
	FromLine    int      `json:"from_line,omitzero" jsonschema:"Read the log from this line on, counting from 1."`
	Pattern     string   `json:"pattern,omitzero" jsonschema:"RE2. Search the log."`
	MaxBytes    budget   `json:"max_bytes,omitzero" jsonschema:"As for execute."`
}

type signalArgs struct {
	ProcessID string `json:"process_id" jsonschema:"From an earlier result."`
	Signal    string `json:"signal" enum:"interrupt,terminate,kill" jsonschema:"interrupt is Ctrl-C. The others reach all that it started."`
}

type inputArgs struct {
	ProcessID   string   `json:"process_id" jsonschema:"From an earlier result."`
	Text        string   `json:"text,omitzero" jsonschema:"What to type, exactly."`
	EOF         bool     `json:"eof,omitzero" jsonschema:"Send Ctrl-D after it."`
	WaitTimeout duration `json:"wait_timeout,omitzero" jsonschema:"As for process_output. Default: {1.5s}, or {10s} with until."`
	Until       string   `json:"until,omitzero" jsonschema:"As for process_output."`
	MaxBytes    budget   `json:"max_bytes,omitzero" jsonschema:"As for execute."`
}
