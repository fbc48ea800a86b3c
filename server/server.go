// Package server speaks the chipd protocol to editors; docs/protocol.md is the
// reference. A handler decodes, applies its effect, waits and encodes. What is
// true of a task is decided in package tasks, and its wording in package chips.
//
// Of its names, New, Config, Client, Server.Serve and Server.Close are promised to
// other programs. The rest are for chipd's own host.
//
// # Locks
//
// A goroutine that holds one of these takes only those after it:
//
//  1. workspaces.mu, held while a workspace is opened
//  2. view.mu
//  3. the locks of package tasks, which calls back under them
//  4. Server.mu
//  5. news.mu
//
// Nothing waits for a client under any of them: frames are only queued.
package server

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// Config sets a Server up.
type Config struct {
	Version  string
	StateDir string
	Log      *slog.Logger
	// Shared makes tasks outlive the clients that started them, and lets a client
	// see the workspaces in and below its folders. Without it the server is for
	// one client, and its tasks end with that connection.
	Shared bool
	// Linger is how long a workspace's tasks outlive its last client, unless
	// clients ask for another time. With zero they last until Close.
	Linger time.Duration
	// Vacated, if set, is called whenever the last open workspace has closed.
	Vacated func()
	// Private lists folders that the guard keeps from commands, besides StateDir and the rules.
	Private []string
}

// Client is the process at the other end of a connection.
type Client struct {
	Dir   string   // the workspace, unless initialize names one
	Env   []string // what its tasks' environment starts from
	Umask *int     // of its tasks; nil for this process's own

	// Linger, if set, takes the place of Config.Linger. Of several, the longest counts.
	Linger *time.Duration
	// Keep has its workspace stay open for as long as its tasks work.
	Keep bool
	// Visiting says that it only looks in, and so makes no workspace linger.
	Visiting bool
}

// Server serves the tasks of any number of workspaces. It is safe for concurrent use.
type Server struct {
	config        Config
	workspaces    *workspaces
	conversations conversations
	origins       atomic.Int64

	mu       sync.Mutex
	sessions map[int]*session // the initialized ones, by origin
}

// New returns a server that touches nothing until a client initializes.
func New(config Config) *Server {
	s := &Server{config: config, sessions: map[int]*session{}}
	s.workspaces = newWorkspaces(config, s.storageFailed)
	return s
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
func (s *Server) Close() { s.workspaces.closeAll() }

// storageFailed tells the log and the workspace's clients, present and future, once.
func (s *Server) storageFailed(w *workspace, err error) {
	s.config.Log.Warn("tasks cannot be stored and carry on from memory", "workspace", w.folder, "cause", err)
	s.mu.Lock()
	defer s.mu.Unlock()
	w.storageWarning = "chipd cannot store its tasks, so they will not survive a restart: " + err.Error()
	for _, c := range s.sessions {
		if c.view.home == w {
			c.news.warn(w.storageWarning)
		}
	}
}

func (s *Server) join(c *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[c.origin] = c
	if warning := c.view.home.storageWarning; warning != "" {
		c.news.warn(warning)
	}
}

// leave has the workspace's other clients look for wakes that were this one's to take.
func (s *Server) leave(c *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, c.origin)
	for _, other := range s.sessions {
		if other.view.home == c.view.home {
			other.news.review()
		}
	}
}

// wakes reports whether the client with the origin is here and takes wakes.
func (s *Server) wakes(origin int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, here := s.sessions[origin]
	return here && c.settings.wake
}
