package wire

import "encoding/json"

// ToolListParams are the params of tools/list.
type ToolListParams struct {
	MaxWaitMs *int64 `json:"maxWaitMs,omitzero"`
}

// ToolList is the result of tools/list.
type ToolList struct {
	Tools []Tool `json:"tools"`
}

// Tool describes one tool to a model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Annotations *Annotations    `json:"annotations,omitzero"`
}

// Annotations are MCP's hints at the worst that a tool can do. They are for the client, not its model.
type Annotations struct {
	Title           string `json:"title"`
	ReadOnlyHint    bool   `json:"readOnlyHint"`
	DestructiveHint bool   `json:"destructiveHint"`
	IdempotentHint  bool   `json:"idempotentHint"`
	OpenWorldHint   bool   `json:"openWorldHint"`
}

// CallParams are the params of tools/call.
type CallParams struct {
	ChatID    string          `json:"chatId" max:"4096"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitzero"`
	TaskID    *string         `json:"taskId,omitzero"`
	ChatTitle string          `json:"chatTitle,omitzero" max:"4096"`

	Restriction Restriction `json:"restriction,omitzero"`

	ApprovalWaitMs *int64 `json:"approvalWaitMs,omitzero"`
	Resume         bool   `json:"resume,omitzero"`

	MaxBytes       *int   `json:"maxBytes,omitzero"`
	MaxWaitMs      *int64 `json:"maxWaitMs,omitzero"`
	Lease          bool   `json:"lease,omitzero"`
	Attach         bool   `json:"attach,omitzero"`
	AttachWithinMs *int64 `json:"attachWithinMs,omitzero"`
}

// Restriction makes the guard ask for what it would allow, because of a mode that the client is in.
type Restriction struct {
	Reason  string `json:"reason" max:"4096"`
	MayRead bool   `json:"mayRead,omitzero"`
}

// CallResult is the result of tools/call.
type CallResult struct {
	Text    string          `json:"text"`
	Data    json.RawMessage `json:"data"`
	IsError bool            `json:"isError"`
	Row     Row             `json:"row"`
	Task    *Task           `json:"task,omitzero"`

	Attached string   `json:"attached,omitzero"`
	LeaseID  string   `json:"leaseId,omitzero"`
	TaskIDs  []string `json:"taskIds,omitzero"`
}
