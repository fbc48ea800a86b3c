package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

// visit is a look at a workspace's tasks.
type visit struct {
	*client.Client
	workspace string
	tasks     []wire.Task // of all chats, oldest first
}

// visit calls look with the workspace's host or, if none runs, with a lone
// server that reads the store. It never starts a host.
func (a *app) visit(ctx context.Context, find hostFinder, config client.Config, look func(visit) error) error {
	h, err := find(0)
	if err != nil {
		return err
	}
	return a.untilInterrupted(ctx, func() error {
		stream, err := reach(h)
		if err != nil {
			return err
		}
		config.Workspace, config.Locale = h.Workspace, locale()
		c, err := client.Open(ctx, stream, config)
		if err != nil {
			return err
		}
		defer c.Close()
		// This also makes the server take over the stored tasks.
		var list wire.TaskList
		if err := c.Call(ctx, "task/list", wire.ListParams{}, &list); err != nil {
			return err
		}
		// A folder that was deleted may still have tasks; one without any is a typo.
		if err := requireFolder(h.Workspace); err != nil && len(list.Tasks) == 0 {
			return err
		}
		return look(visit{c, h.Workspace, list.Tasks})
	})
}

func reach(h host.Host) (io.ReadWriteCloser, error) {
	link, err := h.Connect()
	if errors.Is(err, host.ErrNoHost) {
		return client.Spawn(h.StateDir, os.Stderr)
	}
	return link, err
}

func (v visit) task(id string) (wire.Task, error) {
	i := slices.IndexFunc(v.tasks, func(task wire.Task) bool { return task.ID == id })
	if i < 0 {
		return wire.Task{}, fmt.Errorf("no such task %.200q in the workspace %s; \"chipd list\" gives the ids", id, printable(v.workspace))
	}
	return v.tasks[i], nil
}

func oneTaskID(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%q takes one task id, not %d; \"chipd list\" gives the ids", cmd.CommandPath(), len(args))
	}
	return nil
}
