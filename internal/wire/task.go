package wire

import "time"

// Task is one command in one terminal.
type Task struct {
	ID             string    `json:"id"`
	ChatID         string    `json:"chatId"`
	Command        string    `json:"command"`
	Cwd            string    `json:"cwd"`
	Intent         string    `json:"intent,omitzero"`
	Delivery       string    `json:"delivery" enum:"attach,wake,silent"`
	Status         string    `json:"status" enum:"working,completed,failed,cancelled"`
	Phase          string    `json:"phase,omitzero" enum:"running,ready,waitingForInput,waitingForApproval,stopping"`
	Prompt         *Prompt   `json:"prompt,omitzero"`
	Approval       *Approval `json:"approval,omitzero"`
	URL            string    `json:"url,omitzero"`
	Watching       bool      `json:"watching,omitzero"`
	LastRun        string    `json:"lastRun,omitzero" enum:"passed,failed"`
	Problems       []Problem `json:"problems,omitempty"`
	Backgrounded   bool      `json:"backgrounded"`
	PID            int       `json:"pid,omitzero"`
	StartedAt      time.Time `json:"startedAt"`
	EndedAt        time.Time `json:"endedAt,omitzero"`
	DurationMs     *int64    `json:"durationMs,omitzero"`
	Reason         string    `json:"reason,omitzero" enum:"exited,signaled,cancelled,timedOut,interrupted"`
	ExitCode       *int      `json:"exitCode,omitzero"`
	Signal         string    `json:"signal,omitzero"`
	LeftoverTaskID string    `json:"leftoverTaskId,omitzero"`
	Survivors      []int     `json:"survivors,omitempty"`
	Blocked        []Blocked `json:"blocked,omitempty"`
	Changed        []string  `json:"changed,omitempty"`
}

// Prompt is the question that a task waits on.
type Prompt struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Secret bool   `json:"secret"`
}

// Approval is what a task waits to be allowed.
type Approval struct {
	ID      string   `json:"id"`
	Command string   `json:"command"`
	Cwd     string   `json:"cwd"`
	Reason  string   `json:"reason"`
	Needs   []string `json:"needs"`
	Always  string   `json:"always,omitzero"`
	Input   bool     `json:"input,omitzero"`
	Signal  string   `json:"signal,omitzero" enum:"interrupt,terminate,kill"`
}

// Blocked is something that the sandbox refused.
type Blocked struct {
	Kind   string `json:"kind" enum:"write,read,network,signal,other"`
	Target string `json:"target"`
}

// ApproveParams are the params of task/approve.
type ApproveParams struct {
	TaskID     string `json:"taskId"`
	ApprovalID string `json:"approvalId"`
	Always     bool   `json:"always,omitzero"`
	ForChat    bool   `json:"forChat,omitzero"`
	Refuse     bool   `json:"refuse,omitzero"`
	Message    string `json:"message,omitzero" max:"2048"`
}

// Report is a task with its output.
type Report struct {
	Task         Task   `json:"task"`
	Output       string `json:"output"`
	Cursor       string `json:"cursor"`
	OmittedLines int    `json:"omittedLines"`
	Row          Row    `json:"row"`
}

// Row is a call's line in the chat transcript.
type Row struct {
	Label    string `json:"label"`
	Failed   bool   `json:"failed"`
	Duration string `json:"duration,omitzero"`
	Badge    string `json:"badge,omitzero"`

	Note    string    `json:"note,omitzero"`
	Blocked []Blocked `json:"blocked,omitempty"`
	Changed []string  `json:"changed,omitempty"`
}

// StartParams are the params of task/start.
type StartParams struct {
	ChatID       string             `json:"chatId" max:"4096"`
	Command      string             `json:"command"`
	TaskID       *string            `json:"taskId,omitzero"`
	Cwd          string             `json:"cwd,omitzero" max:"4096"`
	Env          map[string]*string `json:"env,omitzero"`
	Intent       string             `json:"intent,omitzero" max:"65536"`
	Background   bool               `json:"background,omitzero"`
	WaitMs       *int64             `json:"waitMs,omitzero"`
	TimeoutMs    int64              `json:"timeoutMs,omitzero"`
	Delivery     string             `json:"delivery,omitzero" enum:"attach,wake,silent"`
	ReadyPattern string             `json:"readyPattern,omitzero"`
	Terminal     *bool              `json:"terminal,omitzero"`
	Cols         *int               `json:"cols,omitzero"`
	Rows         *int               `json:"rows,omitzero"`
	MaxBytes     *int               `json:"maxBytes,omitzero"`
}

// RunParams are the params of task/run.
type RunParams struct {
	ChatID     string   `json:"chatId" max:"4096"`
	ChatTitle  string   `json:"chatTitle,omitzero" max:"4096"`
	Command    string   `json:"command" max:"1048576"`
	Argv       []string `json:"argv"`
	Cwd        string   `json:"cwd,omitzero" max:"4096"`
	OutputFile string   `json:"outputFile" max:"4096"`
	Terminal   bool     `json:"terminal,omitzero"`
}

// Ran is the result of task/run.
type Ran struct {
	TaskID   string `json:"taskId"`
	Reason   string `json:"reason" enum:"exited,signaled,cancelled,interrupted"`
	ExitCode *int   `json:"exitCode,omitzero"`
	Signal   string `json:"signal,omitzero"`
}

// TaskParams name one task.
type TaskParams struct {
	TaskID string `json:"taskId"`
}

// OutputParams are the params of task/output.
type OutputParams struct {
	TaskID   string `json:"taskId"`
	Cursor   string `json:"cursor,omitzero"`
	WaitMs   int64  `json:"waitMs,omitzero"`
	Until    string `json:"until,omitzero"`
	MaxBytes *int   `json:"maxBytes,omitzero"`
	Consume  bool   `json:"consume,omitzero"`
	Intent   string `json:"intent,omitzero" max:"65536"`
}

// ReadParams are the params of task/read.
type ReadParams struct {
	TaskID   string `json:"taskId"`
	FromLine *int   `json:"fromLine,omitzero"`
	MaxLines *int   `json:"maxLines,omitzero"`
	Pattern  string `json:"pattern,omitzero"`
}

// Page is the result of task/read.
type Page struct {
	Lines        []Line `json:"lines"`
	TotalLines   int    `json:"totalLines"`
	DroppedLines int    `json:"droppedLines"`
	FinalLines   *int   `json:"finalLines,omitzero"`
	OpenLine     bool   `json:"openLine,omitzero"`
}

// Line is one line of a task's log.
type Line struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// TaskList is the result of task/list.
type TaskList struct {
	Tasks []Task `json:"tasks"`
}

// SignalParams are the params of task/signal.
type SignalParams struct {
	TaskID string `json:"taskId"`
	Signal string `json:"signal" enum:"interrupt,terminate,kill"`
}

// InputParams are the params of task/input.
type InputParams struct {
	TaskID   string `json:"taskId"`
	Text     string `json:"text,omitzero"`
	EOF      bool   `json:"eof,omitzero"`
	Secret   bool   `json:"secret,omitzero"`
	PromptID string `json:"promptId,omitzero"`
}

// ResizeParams are the params of task/resize.
type ResizeParams struct {
	TaskID string `json:"taskId"`
	Cols   int    `json:"cols"`
	Rows   int    `json:"rows"`
}

// WatchParams are the params of task/watch.
type WatchParams struct {
	TaskID  string `json:"taskId"`
	Colours bool   `json:"colours,omitzero"`
}

// Size is the result of task/watch.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// RawOutput is the params of task/didOutput.
type RawOutput struct {
	TaskID       string `json:"taskId"`
	Data         []byte `json:"data"`
	SkippedBytes int64  `json:"skippedBytes,omitzero"`
	Ended        bool   `json:"ended,omitzero"`
}
