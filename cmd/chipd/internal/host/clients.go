package host

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server"
)

const (
	maxClients = 256
	// keptInterval is the least time between two looks at the tasks that a host stays for.
	keptInterval = time.Second
)

type admission int

const (
	admitted admission = iota
	full
	closing
)

// clients counts a host's clients, and decides when it stops. It is safe for concurrent use.
type clients struct {
	stop         func()
	stillWorking func(taskIDs []string) []string // called under mu, while there is no client
	serving      sync.WaitGroup

	mu       sync.Mutex
	linger   time.Duration
	count    int
	used     bool // it has had a client
	stopping bool
	kept     []string // the ids of tasks that it stays for
	timer    *time.Timer
}

func newClients(linger time.Duration, stop func(), stillWorking func([]string) []string) *clients {
	c := &clients{linger: linger, stop: stop, stillWorking: stillWorking}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(max(linger, firstClientLimit), c.stopIfAlone)
	return c
}

// admit counts a client in, which release must then count out.
func (c *clients) admit(greeting hello) admission {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.stopping:
		return closing
	case c.count == maxClients:
		return full
	}
	c.count++
	c.used = true
	c.linger = max(c.linger, greeting.Linger)
	if greeting.Keep != "" {
		c.kept = append(c.kept, greeting.Keep)
	}
	c.serving.Add(1)
	c.timer.Stop()
	return admitted
}

func (c *clients) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serving.Done()
	c.count--
	if c.count == 0 {
		c.timer.Reset(c.linger)
	}
}

func (c *clients) stopIfAlone() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count > 0 || c.stopping {
		return
	}
	if len(c.kept) > 0 {
		c.kept = c.stillWorking(c.kept)
	}
	if len(c.kept) > 0 {
		c.timer.Reset(max(c.linger, keptInterval))
		return
	}
	c.stopping = true
	c.stop()
}

// stopIfUnused makes way for a host of another version, if that harms nobody.
// It never does for the first client, which would only start this program again.
func (c *clients) stopIfUnused(busy func() bool) (stopping bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.used && c.count == 0 && !c.stopping && !busy() {
		c.stopping = true
		c.stop()
	}
	return c.stopping
}

// awaitLast admits no more clients, and blocks until all have been released.
func (c *clients) awaitLast() {
	c.mu.Lock()
	c.stopping = true
	c.mu.Unlock()
	c.serving.Wait()
}

// stillWorking returns those of the tasks, and of their leftovers, that work. It
// asks as any client does.
func (s *hosting) stillWorking(taskIDs []string) (working []string) {
	ctx := context.Background()
	ours, theirs := net.Pipe()
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() {
		defer theirs.Close()
		s.server.Serve(ctx, theirs, theirs, server.Client{Dir: s.Workspace})
	})
	c, err := client.Open(ctx, ours, client.Config{Workspace: s.Workspace})
	if err != nil {
		return taskIDs
	}
	defer c.Close()
	var list wire.TaskList
	if c.Call(ctx, "task/list", wire.ListParams{}, &list) != nil {
		return taskIDs
	}
	for _, task := range list.Tasks { // a leftover comes after the task that left it
		switch {
		case !slices.Contains(taskIDs, task.ID):
		case task.Status == "working":
			working = append(working, task.ID)
		case task.LeftoverTaskID != "":
			taskIDs = append(taskIDs, task.LeftoverTaskID)
		}
	}
	return working
}
