//go:build unix

package pty

import (
	"os"
	"sync"

	"github.com/chipd/chipd/pty/internal/dialect"
)

// carrier takes in a shell's reports. They travel through a second terminal,
// which the shell can open by name on every system, and which holds them in memory.
type carrier struct {
	dir           string // as at the start
	carry         bool
	reportsAtExit bool // else the script can change nothing
	lists         bool // the shell lists its variables while the script runs
	learn         func(variables []string)
	reader        *reader // nil if the shell has nothing to say

	mu      sync.Mutex
	reports dialect.Reports
}

// newCarrier also returns the terminal to report to, if one is needed, which the caller must close.
func newCarrier(command Command, script dialect.Script) (c *carrier, theirs *os.File, err error) {
	c = &carrier{
		dir: command.Dir, carry: script.Carry, reportsAtExit: script.Carry && script.CanChangeShell(),
		lists: script.MaySetSecrets(), learn: command.Learn, reports: dialect.Reports{Script: script},
	}
	if written := script.WrittenSecrets(); len(written) > 0 {
		c.learn(written)
	}
	if !c.reportsAtExit && !c.lists {
		return c, nil, nil
	}
	ours, theirs, err := openRawTerminal()
	if err != nil {
		return nil, nil, err
	}
	c.reader = startReader(ours, c.collect, &keyboard{device: ours}, nil)
	return c, theirs, nil
}

func (c *carrier) collect(report []byte) (answers []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if variables := c.reports.Write(report); len(variables) > 0 && c.learn != nil {
		c.learn(variables)
	}
	return nil
}

// beforeOutput returns what must run between reading output and passing it on, or nil.
// The shell has listed a secret before it can print it. It may be called on nil.
func (c *carrier) beforeOutput() func() {
	if c == nil || !c.lists {
		return nil
	}
	return c.reader.catchUp
}

func (c *carrier) changes() (changes Changes, ok bool) {
	if !c.reportsAtExit {
		return Changes{Dir: c.dir}, c.carry
	}
	c.reader.catchUp()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reports.Changes()
}

// close may be called on nil.
func (c *carrier) close() {
	if c != nil && c.reader != nil {
		c.reader.redirect(nil)
		c.reader.close()
	}
}
