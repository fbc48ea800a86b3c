// Package shell parses commands without letting one exhaust the stack.
package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxFrames is how deep the parser's stack may grow.
const maxFrames = 1000

// readSize is how many bytes the parser gets at a time.
const readSize = 256

// Parse reads a command as bash would. It fails on one that is nested too deeply.
func Parse(command string, options ...syntax.ParserOption) (*syntax.File, error) {
	var source io.Reader = strings.NewReader(command)
	if len(command) > readSize { // a shorter one cannot go deep, and looking at the stack is slow
		source = shallowReader{source}
	}
	return syntax.NewParser(options...).Parse(source, "")
}

// A shallowReader fails when it is called from a deep stack. The parser
// recurses without a limit, and reads a little at a time as it descends.
type shallowReader struct{ source io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errors.New("command is nested too deeply")
	}
	return r.source.Read(p[:min(len(p), readSize)])
}
