// Package wire holds the JSON shapes of the protocol, for the server and its
// Go clients alike. A field tagged omitzero or omitempty is optional; an enum
// tag lists the values that a string takes, and a max tag the most bytes that it may have.
package wire

// ProtocolVersion is the version of the protocol that these shapes belong to.
const ProtocolVersion = 1

// Features names what has been added to this version of the protocol, so that a
// client can tell what an older server lacks.
var Features = []string{"leases", "carryOver", "guard", "problems", "rules"}

// The error codes that are chipd's own.
const (
	CodeNoSuchTask = 1001
	CodeWrongState = 1002
	CodeLaunch     = 1003
	CodeLimit      = 1004
)

// Options are the initializationOptions.
type Options struct {
	Shell       string             `json:"shell,omitzero" max:"4096"`
	Env         map[string]*string `json:"env,omitzero"`
	LoginEnv    bool               `json:"loginEnv,omitzero"`
	KillGraceMs *int64             `json:"killGraceMs,omitzero"`
	Wake        bool               `json:"wake,omitzero"`
	CarryOver   bool               `json:"carryOver,omitzero"`
	ResultsWith string             `json:"resultsWith,omitzero" enum:"message,toolResult,either"`
	Progress    bool               `json:"progress,omitzero"`
	Guard       bool               `json:"guard,omitzero"`
	Diagnostics bool               `json:"diagnostics,omitzero"`
}

// Capabilities are found under capabilities.experimental.chipd.
type Capabilities struct {
	ProtocolVersion int      `json:"protocolVersion"`
	Shell           string   `json:"shell"`
	Limits          Limits   `json:"limits"`
	Features        []string `json:"features,omitzero"`
	Sandbox         []string `json:"sandbox,omitzero"`
}

// Limits are the server's limits.
type Limits struct {
	FrameBytes       int `json:"frameBytes"`
	CommandBytes     int `json:"commandBytes"`
	InputBytes       int `json:"inputBytes"`
	WorkingTasks     int `json:"workingTasks"`
	ChipsPerChat     int `json:"chipsPerChat"`
	MaxBytes         int `json:"maxBytes"`
	UnreadReplyBytes int `json:"unreadReplyBytes"`
}

// Method describes a request or a notification by zero values of its shapes.
type Method struct {
	Name   string
	Params any // nil if it takes none
	Result any // nil if it is null
}

// Requests lists chipd's own requests; the lifecycle is LSP's.
var Requests = []Method{
	{"task/start", StartParams{}, Report{}},
	{"task/run", RunParams{}, Ran{}},
	{"task/output", OutputParams{}, Report{}},
	{"task/read", ReadParams{}, Page{}},
	{"task/list", ListParams{}, TaskList{}},
	{"task/cancel", TaskParams{}, Task{}},
	{"task/interruptAll", nil, TaskList{}},
	{"task/approve", ApproveParams{}, Task{}},
	{"task/signal", SignalParams{}, Task{}},
	{"task/background", TaskParams{}, Task{}},
	{"task/input", InputParams{}, Task{}},
	{"task/resize", ResizeParams{}, nil},
	{"task/watch", WatchParams{}, Size{}},
	{"task/unwatch", TaskParams{}, nil},
	{"chat/follow", FollowParams{}, Followed{}},
	{"chat/directory", DirectoryParams{}, Directory{}},
	{"chat/close", ChatParams{}, nil},
	{"chips/list", ListParams{}, ChatList{}},
	{"chips/dismiss", TaskParams{}, nil},
	{"attachments/prepare", PrepareParams{}, Prepared{}},
	{"attachments/commit", CommitParams{}, nil},
	{"attachments/release", ReleaseParams{}, nil},
	{"rules/list", nil, RuleList{}},
	{"rules/remove", RuleParams{}, nil},
	{"tools/list", ToolListParams{}, ToolList{}},
	{"tools/call", CallParams{}, CallResult{}},
}

// Notifications lists the notifications that a plugin handles, all from server to client.
var Notifications = []Method{
	{Name: "chips/didChange", Params: Chat{}},
	{Name: "chat/wake", Params: ChatTasks{}},
	{Name: "task/didOutput", Params: RawOutput{}},
	{Name: "textDocument/publishDiagnostics", Params: FileDiagnostics{}},
	{Name: "window/showMessage", Params: Message{}},
}

// Message is the params of window/showMessage, as in LSP.
type Message struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}
