// Package server speaks the chipd protocol to editors; docs/protocol.md is the
// reference. A handler decodes, applies its effect, waits and encodes. What is
// true of a task is decided in package tasks, and its wording in package chips.
//
// # Locks
//
// Package tasks calls back under its own locks, which takes Server.mu and then
// news.mu. So nothing here calls that package under a lock, or waits for a client
// under one: frames are only queued.
package server

import (
	"context"
	"io"
	"log/slog"
	"sync"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/tasks"
)

// Config sets a Server up.
type Config struct {
	Version  string
	StateDir string
	Log      *slog.Logger
	// Shared makes tasks outlive the clients that started them. Without it the
	// server is for one client, and its tasks end with that connection.
	Shared bool
	// Private lists folders that the guard keeps from commands, besides StateDir and the rules.
	Private []string
}

// Client is the process at the other end of a connection.
type Client struct {
	Dir string   // the workspace, unless initialize names one; a shared server stores under it regardless
	Env []string // what its tasks' environment starts from
}

// Server serves the tasks of one workspace, which its first client names.
type Server struct {
	config  Config
	opening sync.Once
	manager *tasks.Manager // set by opening

	mu             sync.Mutex
	sessions       map[int]*session // the initialized ones, by origin
	origins        int
	storageWarning string // why nothing is stored, if so
}

// New returns a server that touches nothing until a client initializes.
func New(config Config) *Server {
	return &Server{config: config, sessions: map[int]*session{}}
}

// Serve talks to one client until it leaves or the context ends, and returns
// the exit status that LSP prescribes. It may run for several at once. The
// caller closes the streams afterwards, which ends a stuck read or write.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer, client Client) (status int) {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	c := newSession(s, in, out, client, exit)
	c.conn.Serve(ctx, c)
	c.end()
	return c.status
}

// Close ends all tasks as interrupted, and returns when their processes are
// gone. Call it once, after every Serve has returned.
func (s *Server) Close() {
	if s.manager != nil {
		s.manager.Close()
	}
}

// Busy reports whether any task is working. Call it only while no Serve runs.
func (s *Server) Busy() bool { return s.manager != nil && s.manager.Busy() }

func (s *Server) open(workspace string) *tasks.Manager {
	s.opening.Do(func() {
		s.manager = tasks.NewManager(tasks.Config{
			StateDir: s.config.StateDir, Workspace: Canonical(workspace), Log: s.config.Log, StorageFailed: s.storageFailed,
		})
	})
	return s.manager
}

// Canonical returns the one name under which a workspace is stored and shared,
// however its path is spelled.
func Canonical(workspace string) string { return paths.Canonical(workspace) }

// storageFailed tells the log and every client, present and future, once.
func (s *Server) storageFailed(err error) {
	s.config.Log.Warn("tasks cannot be stored and carry on from memory", "cause", err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.storageWarning = "chipd cannot store its tasks, so they will not survive a restart: " + err.Error()
	for _, c := range s.sessions {
		c.news.warn(s.storageWarning)
	}
}

func (s *Server) join(c *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.origins++
	c.origin = s.origins
	s.sessions[c.origin] = c
	if s.storageWarning != "" {
		c.news.warn(s.storageWarning)
	}
}

// leave has the other clients look for wakes that were this one's to take.
func (s *Server) leave(c *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, c.origin)
	for _, other := range s.sessions {
		other.news.review()
	}
}

// wakes reports whether the client with the origin is here and takes wakes.
func (s *Server) wakes(origin int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, here := s.sessions[origin]
	return here && c.settings.wake
}
