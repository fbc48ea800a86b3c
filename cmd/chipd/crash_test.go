//go:build unix

package main

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

var (
	crashRounds = flag.Int("crash.rounds", 8, "how often the crash test kills the server")
	crashSeed   = flag.Uint64("crash.seed", 1, "the seed of the crash test's load and moments")
)

const (
	crashWorkspaces = 3
	longestLoad     = 400 * time.Millisecond
	// longestRecovery bounds the moment of a kill that is aimed at the take-over.
	longestRecovery = 30 * time.Millisecond
)

// crashTest kills one host after another on the same state folder. Its workspaces
// all use the same chat id and task ids, so that any mixing of them shows.
type crashTest struct {
	*hostPlace
	random  *rand.Rand
	ledgers []*ledger
	pidsAt  int // how much of the file of pids has been checked
	pids    int
}

func TestKillAtAnyMomentLosesNothingAndRepeatsNothing(t *testing.T) {
	c := &crashTest{hostPlace: newHostPlace(t), random: rand.New(rand.NewPCG(*crashSeed, 0))}
	for i := range uint64(crashWorkspaces) {
		c.ledgers = append(c.ledgers, newLedger(c.at(strconv.FormatUint(i, 10)).workspace, rand.New(rand.NewPCG(*crashSeed, i+1))))
	}

	for round := range *crashRounds {
		shared, early := round%4 != 1, round%5 == 2
		require.True(t, t.Run(strconv.Itoa(round), func(t *testing.T) { c.round(t, shared, early) }))
	}

	var sum tally
	for _, l := range c.ledgers {
		l.attach(t, c.at(l.workspace).serve().Editor)
		l.audit()
		l.drain()
		sum.add(l.tally)
	}
	c.checkNoOrphans(t)
	assert.Positive(t, sum.audited, "the load left nothing to check")
	t.Logf("%d kills, %d processes: %+v", *crashRounds, c.pids, sum)
}

// round kills a host, or a lone server for each workspace: under load, or early, as it takes over.
func (c *crashTest) round(t *testing.T, shared, early bool) {
	var servers []*editortest.Process
	var victims []int
	for _, l := range c.ledgers {
		cmd := c.command("serve", "--shared="+strconv.FormatBool(shared))
		cmd.Dir = l.workspace
		server := editortest.Spawn(t, cmd)
		server.Initialize(P{"initializationOptions": P{"killGraceMs": 20}})
		l.attach(t, server.Editor)
		servers, victims = append(servers, server), append(victims, server.PID())
	}
	if shared {
		victims = []int{c.hostPID()}
	}
	limit := longestRecovery
	if !early {
		limit = longestLoad
		for _, l := range c.ledgers {
			l.audit()
			l.warmUp()
		}
	}

	var load sync.WaitGroup
	for _, l := range c.ledgers {
		load.Go(func() { l.work(early) })
	}
	time.Sleep(time.Duration(c.random.Int64N(int64(limit))))
	for _, victim := range victims {
		require.NoError(t, syscall.Kill(victim, syscall.SIGKILL))
	}
	load.Wait()

	for i, server := range servers {
		server.Wait()
		c.ledgers[i].noteChips()
		assert.NotContains(t, server.Stderr()+c.hostLog(), "level=WARN", "the store must be readable")
	}
	c.awaitNoOwner()
	c.checkNoOrphans(t)
}

// checkNoOrphans waits for the end of every process that has reported itself.
func (c *crashTest) checkNoOrphans(t *testing.T) {
	text, _ := os.ReadFile(filepath.Join(c.workspace, "pids")) // no task may have come that far
	end := strings.LastIndexByte(string(text), '\n') + 1
	if end > c.pidsAt {
		pids := editortest.PIDs(t, string(text[c.pidsAt:end]))
		editortest.AwaitGone(t, pids...)
		c.pidsAt, c.pids = end, c.pids+len(pids)
	}
}
