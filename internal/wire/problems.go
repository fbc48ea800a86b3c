package wire

// Problem is an error or a warning that a task's output places in a file.
type Problem struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column,omitzero"`
	Severity string `json:"severity" enum:"error,warning"`
	Message  string `json:"message"`
}

// ProblemCounts are a chip's problems.
type ProblemCounts struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

// FileDiagnostics is the params of textDocument/publishDiagnostics: the part of LSP's that is sent.
type FileDiagnostics struct {
	URI         string       `json:"uri"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Diagnostic is a Problem in LSP's form.
type Diagnostic struct {
	Range    Range  `json:"range"`
	Severity int    `json:"severity"`
	Source   string `json:"source"`
	Message  string `json:"message"`
}

// The severities of a Diagnostic.
const (
	SeverityError   = 1
	SeverityWarning = 2
)

// Range is a part of a file.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Position is a place in a file, counted from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}
