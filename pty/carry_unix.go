//go:build unix

package pty

import (
	"os"
	"strings"
	"sync"

	"github.com/chipd/chipd/pty/internal/dialect"
)

// carrier takes in a shell's report. That travels through a second terminal,
// which the shell can open by name on every system, and which holds it in memory.
type carrier struct {
	dir    string // as at the start
	env    []string
	reader *reader // nil if the script can change nothing

	mu       sync.Mutex
	reports  strings.Builder
	overflow bool
}

// newCarrier also returns the terminal to report to, if one is needed, which the caller must close.
func newCarrier(dir string, script dialect.Script) (c *carrier, theirs *os.File, err error) {
	c = &carrier{dir: dir, env: script.Env}
	if !script.CanChangeShell() {
		return c, nil, nil
	}
	ours, theirs, err := openRawTerminal()
	if err != nil {
		return nil, nil, err
	}
	c.reader = startReader(ours, c.collect, &keyboard{device: ours})
	return c, theirs, nil
}

func (c *carrier) collect(report []byte) (answers []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.overflow = c.overflow || c.reports.Len()+len(report) > maxReports
	if !c.overflow {
		c.reports.Write(report)
	}
	return nil
}

func (c *carrier) state() (dir string, env []string, ok bool) {
	if c.reader == nil {
		return c.dir, dialect.WithoutBookkeeping(c.env), true
	}
	c.reader.redirect(c.collect)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.overflow {
		return "", nil, false
	}
	return dialect.ParseReport(c.reports.String(), c.env)
}

// close may be called on nil.
func (c *carrier) close() {
	if c != nil && c.reader != nil {
		c.reader.redirect(nil)
		c.reader.close()
	}
}
