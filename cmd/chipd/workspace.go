package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

// statusInterrupted is what a shell reports after Ctrl-C.
const statusInterrupted = 130

// hostFinder names the host that the command line asks for.
type hostFinder func(linger time.Duration) (host.Host, error)

func (a *app) workspaceFlag(cmd *cobra.Command) hostFinder {
	workspace := cmd.Flags().String("workspace", "", "the workspace's `folder` (default the nearest from here upwards with a live host, else this one)")
	return func(linger time.Duration) (host.Host, error) {
		h, err := a.hostOf(*workspace, linger)
		if err != nil || *workspace != "" {
			return h, err
		}
		return h.Nearest(), nil
	}
}

func requireFolder(workspace string) error {
	if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
		return fmt.Errorf("--workspace must be a folder, and %q is not one", workspace)
	}
	return nil
}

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

// untilInterrupted gives up on the work when the context ends, since a write
// to a full pipe would not notice. The process must exit then.
func (a *app) untilInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return a.ended(err)
	case <-ctx.Done():
		return a.ended(ctx.Err())
	}
}

// ended takes Ctrl-C and a reader that has had enough, as head has, for quiet ends.
func (a *app) ended(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		a.status = statusInterrupted
	case errors.Is(err, client.ErrLost) || !errors.Is(err, syscall.EPIPE):
		return err
	}
	return nil
}

// printable escapes what a terminal would obey, or would not show.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
