//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"strconv"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

func (b *bench) idle() {
	const tasks, settling, span = 100, 7 * time.Second, 10 * time.Second
	s := b.serve(b.newStateDir())
	defer s.close()
	var commands, supervisors []int
	for range tasks {
		pid := s.start("idle", "echo waiting; exec sleep 600").PID
		commands, supervisors = append(commands, pid), append(supervisors, parentOf(pid))
	}
	time.Sleep(settling)
	serverBefore, supervisorsBefore := cpuTime(s.pid()), cpuTime(supervisors...)
	time.Sleep(span)
	percent := func(used time.Duration) float64 { return 100 * used.Seconds() / span.Seconds() }
	serverCPU, supervisorsCPU := percent(cpuTime(s.pid())-serverBefore), percent(cpuTime(supervisors...)-supervisorsBefore)
	serverMemory, supervisorsMemory := proportionalMemory(s.pid())/tasks, proportionalMemory(supervisors...)/tasks
	s.expectWorking("idle", tasks)

	row("100 idle tasks, CPU over 10 s", "%.2f%% of a core", serverCPU+supervisorsCPU, 2,
		fmt.Sprintf("the server %.2f%%; the supervisors %.2f%%", serverCPU, supervisorsCPU))
	row("100 idle tasks, proportional memory", "%.2f MB a task", serverMemory+supervisorsMemory, 2.5,
		fmt.Sprintf("the server %.2f; its supervisor %.2f; not counted, the command's own %.2f", serverMemory, supervisorsMemory, proportionalMemory(commands...)/tasks))
}

// crowd checks that looking at tasks costs nothing for the machine's other processes.
func (b *bench) crowd() {
	const tasks, strangers, span = 5, 600, 4 * time.Second
	s := b.serve(b.newStateDir())
	defer s.close()
	for range tasks {
		s.start("chat", "while echo line; do sleep 1; done")
	}
	percent := func() float64 {
		before := cpuTime(s.pid())
		time.Sleep(span)
		return 100 * (cpuTime(s.pid()) - before).Seconds() / span.Seconds()
	}
	amongStrangers := func() float64 {
		for range strangers {
			stranger := exec.Command("sleep", "600")
			check(stranger.Start())
			defer stranger.Wait()         //nolint:errcheck // it is killed
			defer stranger.Process.Kill() //nolint:errcheck // it may have been
		}
		return percent()
	}
	used := b.interleave(b.rounds, percent, amongStrangers)
	s.expectWorking("chat", tasks)
	row("5 tasks print a line a second, beside 600 more processes", "%.2f × the CPU", used[1].over(used[0]), noGrowth,
		fmt.Sprintf("%.2f%% → %.2f%% of a core", used[0].median(), used[1].median()))
}

func (b *bench) latency() {
	floods := []piece{plainLine, colouredLine, redraw, plainLine}
	s := b.serve(b.newStateDir())
	defer s.close()
	for _, next := range floods {
		file, _ := b.prepare(next, floodBytes)
		s.start("floods", "while cat "+file+"; do :; done")
	}
	var toChip, toList samples
	for i := range 40 * b.rounds {
		toChip = append(toChip, s.exitToChip(fmt.Sprint("exit-", i)))
	}
	var list wire.TaskList
	for range 100 * b.rounds {
		time.Sleep(5 * time.Millisecond)
		toList = append(toList, timed(func() { s.call("task/list", params{}, &list) }))
	}
	s.expectWorking("floods", len(floods))

	report := func(work string, took samples) {
		row(work+" while four tasks flood, 99th percentile", "%.1f ms", took.percentile(99), 50,
			fmt.Sprintf("median %.1f ms; worst of %d %.1f ms", took.median(), len(took), took.percentile(100)))
	}
	report(fmt.Sprintf("`task/list` of %d tasks", len(list.Tasks)), toList)
	report("exit to chip", toChip)
}

// exitToChip counts from the time that the command prints as its last act.
func (s *server) exitToChip(taskID string) float64 {
	arrived := s.finish("exits", taskID, "sleep 0.02; exec date +%s%N")
	var report wire.Report
	s.call("task/output", params{"taskId": taskID}, &report)
	s.call("chips/dismiss", params{"taskId": taskID}, nil)
	return milliseconds(arrived.Sub(time.Unix(0, must(strconv.ParseInt(report.Output, 10, 64)))))
}
