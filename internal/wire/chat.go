package wire

import (
	"strings"
	"time"
)

// ChatParams name one chat.
type ChatParams struct {
	ChatID string `json:"chatId" max:"4096"`
}

// FollowParams are the params of chat/follow.
type FollowParams struct {
	ChatID string `json:"chatId,omitzero" max:"4096"`
	Agent  string `json:"agent,omitzero" max:"4096"`
	Above  bool   `json:"above,omitzero"`
}

// Followed is the result of chat/follow.
type Followed struct {
	ChatID string `json:"chatId,omitzero"`
}

// DirectoryParams are the params of chat/directory.
type DirectoryParams struct {
	ChatID string `json:"chatId" max:"4096"`
	Reset  bool   `json:"reset,omitzero"`
}

// Directory is the result of chat/directory.
type Directory struct {
	Cwd string `json:"cwd,omitzero"`
}

// ListParams name one chat, or all.
type ListParams struct {
	ChatID *string `json:"chatId,omitzero" max:"4096"`
}

// Chat is the whole list of a chat's chips.
type Chat struct {
	ChatID   string `json:"chatId"`
	Title    string `json:"title,omitzero"`
	Revision int64  `json:"revision"`
	Chips    []Chip `json:"chips"`
}

// ChatList is the result of chips/list.
type ChatList struct {
	Chats []Chat `json:"chats"`
}

// Chip is what an editor shows of a task.
type Chip struct {
	TaskID      string    `json:"taskId"`
	Status      string    `json:"status" enum:"working,completed,failed,cancelled"`
	Delivery    string    `json:"delivery" enum:"attach,wake,silent"`
	StartedAt   time.Time `json:"startedAt"`
	EndedAt     time.Time `json:"endedAt,omitzero"`
	URL         string    `json:"url,omitzero"`
	Prompt      *Prompt   `json:"prompt,omitzero"`
	Approval    *Approval `json:"approval,omitzero"`
	Watching    bool      `json:"watching,omitzero"`
	Label       string    `json:"label"`
	Icon        string    `json:"icon" enum:"spinner,ready,input,check,error,cancelled"`
	Description string    `json:"description"`
	Badge       string    `json:"badge,omitzero"`
	LastLine    string    `json:"lastLine,omitzero"`
	Lines       int       `json:"lines,omitzero"`
	Tooltip     string    `json:"tooltip"`
	AriaLabel   string    `json:"ariaLabel"`
	Action      Action    `json:"action"`
	Pending     bool      `json:"pending"`

	Problems ProblemCounts `json:"problems,omitzero"`
	LastRun  string        `json:"lastRun,omitzero" enum:"passed,failed"`

	Note    string    `json:"note,omitzero"`
	Blocked []Blocked `json:"blocked,omitempty"`
	Changed []string  `json:"changed,omitempty"`
}

// Action is a chip's button.
type Action struct {
	Kind  string `json:"kind" enum:"cancel,dismiss"`
	Label string `json:"label"`
}

// ChatTasks name some tasks of a chat.
type ChatTasks struct {
	ChatID  string   `json:"chatId"`
	TaskIDs []string `json:"taskIds"`
}

// PrepareParams are the params of attachments/prepare.
type PrepareParams struct {
	ChatID   string   `json:"chatId" max:"4096"`
	MaxBytes *int     `json:"maxBytes,omitzero"`
	TaskIDs  []string `json:"taskIds,omitzero"`
	Lease    bool     `json:"lease,omitzero"`
}

// CommitParams are the params of attachments/commit.
type CommitParams struct {
	ChatID  string   `json:"chatId" max:"4096"`
	TaskIDs []string `json:"taskIds,omitzero"`
	LeaseID string   `json:"leaseId,omitzero"`
}

// ReleaseParams are the params of attachments/release.
type ReleaseParams struct {
	LeaseID string `json:"leaseId"`
}

// Prepared is the result of attachments/prepare.
type Prepared struct {
	Attachments []Attachment `json:"attachments"`
	Text        string       `json:"text"`
	Notices     []string     `json:"notices"`
	TaskIDs     []string     `json:"taskIds"`
	LeaseID     string       `json:"leaseId,omitzero"`
}

// Message returns the results and the notices as one text, which may be "".
func (p Prepared) Message() string {
	return strings.TrimPrefix(strings.Join(append([]string{p.Text}, p.Notices...), "\n\n"), "\n\n")
}

// Attachment is one task's result, worded for the model.
type Attachment struct {
	Task   Task   `json:"task"`
	Label  string `json:"label"`
	Output string `json:"output"`
	Text   string `json:"text"`
}
