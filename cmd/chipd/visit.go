package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

// maxCandidates is how many ids the message about an ambiguous prefix names.
const maxCandidates = 5

// visit is a look at the tasks of a workspace, and of the agents that work in it.
type visit struct {
	workspace string
	tasks     []visitedTask // of all chats, oldest first
	clients   []*client.Client
}

// visitedTask is a task as it was at the start of a visit, and the connection to its server.
type visitedTask struct {
	wire.Task
	server *client.Client
}

// visit calls look with the workspace's host or, if none runs, with a lone
// server that reads the store. It never starts a host.
func (a *app) visit(ctx context.Context, find hostFinder, config client.Config, look func(*visit) error) error {
	h, folder, err := find()
	if err != nil {
		return err
	}
	config.Workspace, config.Locale = h.Workspace, locale()
	return a.untilInterrupted(ctx, func() error {
		v := &visit{workspace: h.Workspace}
		defer v.close()
		if err := v.gather(ctx, h, folder, config); err != nil {
			return err
		}
		// A folder that was deleted may still have tasks; one without any is a typo.
		if err := requireFolder(h.Workspace); err != nil && len(v.tasks) == 0 {
			return err
		}
		return look(v)
	})
}

// visitTask is visit for the task whose id starts with the prefix.
func (a *app) visitTask(ctx context.Context, find hostFinder, config client.Config, prefix string, look func(visitedTask) error) error {
	return a.visit(ctx, find, config, func(v *visit) error {
		task, err := v.task(prefix)
		if err != nil {
			return err
		}
		return look(task)
	})
}

// gather asks the agents' hosts, the workspace's, and the store of the folder, where "chipd run" leaves its logs.
func (v *visit) gather(ctx context.Context, h host.Host, folder string, config client.Config) error {
	for _, neighbour := range h.Neighbours(h.Workspace) {
		link, err := neighbour.Connect()
		if err == nil {
			link.OnFreeze(link.Fail)
			err = v.add(ctx, link, config, neighbour.ChatIDs)
		}
		if err != nil && !errors.Is(err, host.ErrNoHost) {
			fmt.Fprintln(os.Stderr, "chipd: some tasks are left out:", err)
		}
	}
	for _, workspace := range slices.Compact([]string{h.Workspace, folder}) {
		h.Workspace, config.Workspace = workspace, workspace
		stream, err := h.Reach()
		if err != nil {
			return err
		}
		if err := v.add(ctx, stream, config, nil); err != nil {
			return err
		}
	}
	slices.SortStableFunc(v.tasks, func(a, b visitedTask) int { return a.StartedAt.Compare(b.StartedAt) })
	return nil
}

// add takes the server's tasks in the chats; nil stands for all.
func (v *visit) add(ctx context.Context, stream io.ReadWriteCloser, config client.Config, chatIDs []string) error {
	c, err := client.Open(ctx, stream, config)
	if err != nil {
		return err
	}
	v.clients = append(v.clients, c)
	var list wire.TaskList
	err = c.Call(ctx, "task/list", wire.ListParams{}, &list)
	earlier := v.tasks
	for _, task := range list.Tasks {
		known := slices.ContainsFunc(earlier, func(other visitedTask) bool { return other.ID == task.ID && other.ChatID == task.ChatID })
		if !known && (chatIDs == nil || slices.Contains(chatIDs, task.ChatID)) {
			v.tasks = append(v.tasks, visitedTask{task, c})
		}
	}
	return err
}

func (v *visit) close() {
	for _, c := range v.clients {
		c.Close()
	}
}

// task returns the task with the id, or else the only one whose id starts with it.
func (v *visit) task(prefix string) (visitedTask, error) {
	var match visitedTask
	var ids []string
	for _, task := range v.tasks {
		if task.ID == prefix {
			return task, nil
		}
		if prefix != "" && strings.HasPrefix(task.ID, prefix) {
			match, ids = task, append(ids, task.ID)
		}
	}
	switch len(ids) {
	case 0:
		return match, fmt.Errorf("no such task %.200q in the workspace %s; \"chipd list\" gives the ids", prefix, printable(v.workspace))
	case 1:
		return match, nil
	}
	return match, fmt.Errorf("the ids of %d tasks start with %q, such as %s; give more of one", len(ids), prefix, strings.Join(ids[:min(len(ids), maxCandidates)], ", "))
}

func oneTaskID(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%q takes one task id, not %d; \"chipd list\" gives the ids", cmd.CommandPath(), len(args))
	}
	return nil
}
