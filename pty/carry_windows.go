package pty

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/Microsoft/go-winio"

	"github.com/chipd/chipd/internal/winpipe"
	"github.com/chipd/chipd/pty/internal/dialect"
)

// reportArgument, with a pipe's name after it, makes this program a dialect.Reporter.
const reportArgument = "chipd-report-"

// reportLimit is how long a reporter that has connected may take.
const reportLimit = 5 * time.Second

// maxReport is room for the largest environment that a command could be started with.
const maxReport = 8 << 20

type report struct {
	Dir string
	Env []string
}

func init() {
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], reportArgument) {
		return
	}
	sendReport(os.Args[1])
	code, _ := strconv.Atoi(os.Args[len(os.Args)-1]) // only cmd passes one
	syscall.Exit(code)
}

// sendReport returns when the server has the report. It prints nothing, since the output is the command's.
func sendReport(name string) {
	dir, err := os.Getwd()
	if err != nil {
		return
	}
	conn, err := winio.DialPipe(winpipe.Prefix+name, nil)
	if err == nil && json.NewEncoder(conn).Encode(report{dir, os.Environ()}) == nil {
		_, _ = io.Copy(io.Discard, conn) // until the server hangs up
	}
}

// carrier takes in the reports of a shell, through a pipe that only its user can write to.
type carrier struct {
	dir      string // as at the start
	env      []string
	name     string
	listener net.Listener // nil if the script can change nothing
	worker   sync.WaitGroup
	latest   atomic.Pointer[report]
}

func newCarrier(dir string, env []string) (*carrier, *dialect.Reporter, error) {
	program, err := os.Executable()
	c := &carrier{dir: dir, env: env, name: reportArgument + rand.Text()}
	return c, &dialect.Reporter{Path: program, Argument: c.name}, err
}

func (c *carrier) listen() (err error) {
	c.listener, err = winpipe.Listen(winpipe.Prefix + c.name)
	if err == nil {
		c.worker.Go(c.collect)
	}
	return err
}

func (c *carrier) collect() {
	for {
		conn, err := c.listener.Accept()
		if err != nil {
			return
		}
		_ = conn.SetDeadline(time.Now().Add(reportLimit)) // a pipe has deadlines
		var next report
		if json.NewDecoder(io.LimitReader(conn, maxReport)).Decode(&next) == nil {
			c.latest.Store(&next)
		}
		conn.Close()
	}
}

func (c *carrier) changes() (changes Changes, ok bool) {
	if c.listener == nil {
		return Changes{Dir: c.dir}, true
	}
	last := c.latest.Load()
	if last == nil {
		return Changes{}, false
	}
	changes = dialect.ReportedChanges(last.Dir, last.Env, c.env)
	if strings.EqualFold(last.Dir, c.dir) {
		changes.Dir = c.dir
	}
	return changes, true
}

// close may be called on nil.
func (c *carrier) close() {
	if c != nil && c.listener != nil {
		c.listener.Close()
		c.worker.Wait()
	}
}
