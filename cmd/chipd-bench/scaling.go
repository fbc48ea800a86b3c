//go:build unix

package main

import (
	"fmt"
	"os"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

// noGrowth is the ratio that noise alone can give between two equal costs.
const noGrowth = 1.25

func (b *bench) scaling() {
	b.scale("20 → 200 tasks: start all in one chat, then close it", 10, b.rounds, func(scale int) func() float64 {
		return b.onNewServer(func(s *server) {
			for range 20 * scale {
				s.start("chat", "sleep 600")
			}
			s.expectWorking("chat", 20*scale)
			s.closeChat("chat")
		})
	})
	b.scale("20 → 200 chats: a task in each, then list all chips", 10, b.rounds, func(scale int) func() float64 {
		return b.onNewServer(func(s *server) {
			for i := range 20 * scale {
				s.fill(fmt.Sprint("chat ", i), 1)
			}
			s.expectChips(params{}, 20*scale)
		})
	})
	b.scale("4 → 40 MB of plain lines", 10, b.rounds, func(scale int) func() float64 {
		file, _ := b.prepare(plainLine, 4e6*scale)
		return b.onNewServer(func(s *server) { s.run("cat " + file) })
	})
	b.scale("20 → 200 stored tasks in a chat: start-up to its `chips/list`", 10, 4*b.rounds, func(scale int) func() float64 {
		return b.startUp(20*scale, 0)
	})
	b.scale("100 → 1,000 stored tasks in other chats: start-up to `chips/list`", noGrowth, 4*b.rounds, func(scale int) func() float64 {
		return b.startUp(20, 5*scale)
	})
}

// scale compares the time of the work that setUp returns for the scales 1 and 10.
func (b *bench) scale(work string, limit float64, rounds int, setUp func(scale int) func() float64) {
	times := b.interleave(rounds, setUp(1), setUp(10))
	row(work, "%.2f × the time", times[1].over(times[0]), limit, fmt.Sprintf("%.1f → %.1f ms", times[0].median(), times[1].median()))
}

func (b *bench) onNewServer(work func(*server)) func() float64 {
	return func() float64 {
		stateDir := b.newStateDir()
		defer os.RemoveAll(stateDir)
		s := b.serve(stateDir)
		defer s.close()
		return timed(func() { work(s) })
	}
}

// startUp stores a history, and returns how to time a new server's way to one chat's chips.
func (b *bench) startUp(ownTasks, otherChats int) func() float64 {
	stateDir := b.newStateDir()
	first := b.serve(stateDir)
	defer first.close()
	first.fill("chat", ownTasks)
	for i := range otherChats {
		first.fill(fmt.Sprint("other ", i), 20)
	}
	return func() float64 {
		start := time.Now()
		s := b.serve(stateDir)
		defer s.close()
		s.expectChips(params{"chatId": "chat"}, ownTasks)
		return milliseconds(time.Since(start))
	}
}

// fill leaves finished chips in a chat.
func (s *server) fill(chat string, tasks int) {
	for range tasks {
		s.call("task/start", params{"chatId": chat, "command": "echo done", "background": true, "waitMs": patience.Milliseconds()}, nil)
	}
}

func (s *server) expectChips(p params, count int) {
	var list wire.ChatList
	s.call("chips/list", p, &list)
	listed := 0
	for _, chat := range list.Chats {
		listed += len(chat.Chips)
	}
	expect(listed == count, "%d chips are listed, not %d", listed, count)
}
