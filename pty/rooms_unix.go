//go:build unix

package pty

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

const (
	// maxRooms is how many rooms a launcher keeps, each with two processes. Beyond it the one
	// that was least recently used ends, an empty one if there is any. Its commands run on.
	maxRooms = 8
	// roomPatience is how long an empty room is kept.
	roomPatience = 2 * time.Minute
)

// sandboxes are what a launcher keeps for its chats.
type sandboxes struct {
	mu     sync.Mutex // also guards the chats' fields; nothing blocks under it
	chats  map[string]*chat
	rooms  []*room // the most recently used last
	closed bool
}

// chat lasts while it has a room, a terminal or a daemon.
type chat struct {
	sandbox.Chat
	all     *sandboxes
	id      string
	opening sync.Mutex // held while a room is being found or built; taken before all.mu

	users  int
	closed bool
	left   []*remains // the oldest first
}

// room is a sandbox with a supervisor waiting in it.
type room struct {
	*sandbox.Room
	spares
	chat   *chat
	idle   *time.Timer
	ending sync.Once
}

// join returns a chat, which the caller must leave.
func (s *sandboxes) join(id string) *chat {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	if c == nil {
		c = &chat{all: s, id: id, closed: s.closed}
		if s.chats == nil {
			s.chats = map[string]*chat{}
		}
		s.chats[id] = c
	}
	c.users++
	return c
}

func (c *chat) leave() {
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	if c.users--; c.users == 0 && c.all.chats[c.id] == c {
		delete(c.all.chats, c.id)
	}
}

func (c *chat) isClosed() bool {
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	return c.closed
}

// enter returns the chat's room for a plan, which it builds if there is none.
func (c *chat) enter(plan *sandbox.Plan, quick time.Duration) (*room, error) {
	c.opening.Lock()
	defer c.opening.Unlock()
	if r := c.reuse(plan); r != nil {
		return r, nil
	}
	built, err := c.Open(plan)
	if err != nil {
		return nil, err
	}
	r := &room{Room: built, chat: c}
	r.quickLimit = quick
	r.sandboxed = func(path string, args, env []string, files []int) (int, error) {
		return built.Spawn(sandbox.Program{Path: path, Args: args, Env: env, Dir: "/"}, files)
	}
	if surplus := c.keep(r); surplus != nil {
		surplus.end()
	}
	return r, nil
}

// reuse returns nil if no room of the chat fits.
func (c *chat) reuse(plan *sandbox.Plan) *room {
	s := c.all
	s.mu.Lock()
	rooms := slices.Clone(s.rooms)
	s.mu.Unlock()
	for _, r := range rooms {
		if r.chat == c && r.Fits(plan) && s.renew(r) {
			return r
		}
	}
	return nil
}

// renew makes the room the most recently used, unless it has ended.
func (s *sandboxes) renew(r *room) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.rooms, r)
	if i >= 0 {
		r.idle.Reset(roomPatience)
		s.rooms = append(slices.Delete(s.rooms, i, i+1), r)
	}
	return i >= 0
}

// keep returns the room that must end to make space, if any.
func (c *chat) keep(r *room) (surplus *room) {
	s := c.all
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.rooms) >= maxRooms {
		surplus = s.rooms[max(0, slices.IndexFunc(s.rooms, func(r *room) bool { return !r.Occupied() }))]
		s.drop(surplus)
	}
	c.users++
	r.idle = time.AfterFunc(roomPatience, r.expire)
	s.rooms = append(s.rooms, r)
	return surplus
}

func (s *sandboxes) drop(r *room) {
	r.idle.Stop()
	s.rooms = slices.DeleteFunc(s.rooms, func(other *room) bool { return other == r })
}

func (r *room) expire() {
	s := r.chat.all
	s.mu.Lock()
	inUse := r.Occupied() && slices.Contains(s.rooms, r)
	if inUse {
		r.idle.Reset(roomPatience)
	}
	s.mu.Unlock()
	if !inUse {
		r.end()
	}
}

// end returns when the room's keeper and spare are gone. It is safe to repeat.
func (r *room) end() {
	r.ending.Do(func() {
		r.close()
		r.Close()
		r.chat.all.mu.Lock()
		r.chat.all.drop(r)
		r.chat.all.mu.Unlock()
		r.chat.leave()
	})
}

// confine has a supervisor of the room run the order within a profile.
func (r *room) confine(p *sandbox.Profile, process *supervisor.Process, order supervisor.Order, files []*os.File, terminals []string) (launch, error) {
	program := sandbox.Program{Path: order.Path, Args: order.Args, Env: order.Env, Dir: order.Dir}
	box, program := r.Prepare(p, sandbox.Command{Program: program, Parent: process.PID, Terminals: terminals})
	order.Path, order.Args, order.Env = program.Path, program.Args, program.Env
	shell, err := process.Run(order, files...)
	if err != nil {
		box.Close()
	}
	return launch{shell: shell, box: box, chat: r.chat}, err
}

func (s *sandboxes) forget(id string) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ends []func()
	if c := s.chats[id]; c != nil {
		delete(s.chats, id)
		c.closed = true
		for _, r := range s.rooms {
			if r.chat == c {
				ends = append(ends, r.end)
			}
		}
		for _, left := range c.left {
			ends = append(ends, left.end)
		}
	}
	return func() { together(ends) }
}

func (s *sandboxes) close() {
	s.mu.Lock()
	s.closed = true
	ids := slices.Collect(maps.Keys(s.chats))
	s.mu.Unlock()
	var ends []func()
	for _, id := range ids {
		ends = append(ends, s.forget(id))
	}
	together(ends)
}

func together(calls []func()) {
	var running sync.WaitGroup
	for _, call := range calls {
		running.Go(call)
	}
	running.Wait()
}
