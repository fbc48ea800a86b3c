package server

import (
	"maps"
	"slices"

	"go.lsp.dev/uri"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// endOfLine is a character's offset that LSP clients take for the end of any line.
const endOfLine = 10_000

// diagnostics are the problems that a client has been sent, by their files.
type diagnostics map[string][]tasks.Problem

// groupByFile lists a problem once, though several commands found it.
func groupByFile(problems []tasks.Problem) diagnostics {
	files, seen := diagnostics{}, map[tasks.Problem]bool{}
	for _, p := range problems {
		if !seen[p] {
			seen[p] = true
			files[p.Path] = append(files[p.Path], p)
		}
	}
	return files
}

// framesTo returns what changes the client's diagnostics from d to next.
func (d diagnostics) framesTo(next diagnostics) (frames [][]byte) {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(d)), maps.Keys(next))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if slices.Equal(d[path], next[path]) {
			continue
		}
		file := wire.FileDiagnostics{URI: string(uri.File(path)), Diagnostics: []wire.Diagnostic{}}
		for _, p := range next[path] {
			file.Diagnostics = append(file.Diagnostics, diagnostic(p))
		}
		frames = append(frames, rpc.Notification("textDocument/publishDiagnostics", file))
	}
	return frames
}

// diagnostic marks the problem's column, or without one its whole line.
func diagnostic(p tasks.Problem) wire.Diagnostic {
	start := wire.Position{Line: p.Line - 1, Character: max(p.Column-1, 0)}
	d := wire.Diagnostic{Range: wire.Range{Start: start, End: start}, Severity: wire.SeverityWarning, Source: "chipd", Message: p.Message}
	if p.Column == 0 {
		d.Range.End.Character = endOfLine
	}
	if p.Severity == "error" {
		d.Severity = wire.SeverityError
	}
	return d
}
