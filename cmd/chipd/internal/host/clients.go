package host

import (
	"sync"

	"github.com/chipd/chipd/server"
)

// clients counts a host's clients, and decides when it stops. It is safe for concurrent use.
type clients struct {
	server  *server.Server
	stop    func()
	serving sync.WaitGroup

	mu       sync.Mutex
	count    int
	used     bool // it has had a client
	stopping bool
}

// admit counts a client in, which release must then count out. It reports false if the host is closing.
func (c *clients) admit() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopping {
		c.count++
		c.used = true
		c.serving.Add(1)
	}
	return !c.stopping
}

func (c *clients) release() {
	c.mu.Lock()
	c.count--
	c.mu.Unlock()
	c.serving.Done()
	c.stopIfVacant()
}

// stopIfVacant stops a host that has no client, and no workspace that lingers.
func (c *clients) stopIfVacant() { c.stopIf(c.server.Vacant) }

// makeWay stops for a host of another version, if that harms nobody. It never does
// for the first client, which would only start this program again.
func (c *clients) makeWay() { c.stopIf(func() bool { return c.used && !c.server.Busy() }) }

func (c *clients) stopIf(unneeded func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count == 0 && unneeded() {
		c.stopping = true
		c.stop()
	}
}

// awaitLast admits no more clients, and blocks until all have been released.
func (c *clients) awaitLast() {
	c.mu.Lock()
	c.stopping = true
	c.mu.Unlock()
	c.serving.Wait()
}
