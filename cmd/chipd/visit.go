package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/wire"
)

// maxCandidates is how many ids the message about an ambiguous prefix names.
const maxCandidates = 5

// visit is a look at the tasks in a workspace and below it.
type visit struct {
	workspace string
	server    *client.Client
	tasks     []wire.Task // of all chats, oldest first
}

// visitedTask is a task as it was at the start of a visit, and the connection to its server.
type visitedTask struct {
	wire.Task
	server *client.Client
}

// visit calls look with the host or, if none runs, with a server that reads the store. It never starts a host.
func (a *app) visit(cmd *cobra.Command, config client.Config, look func(*visit) error) error {
	ctx := cmd.Context()
	site, err := a.siteOf(cmd)
	if err != nil {
		return err
	}
	return a.untilInterrupted(ctx, func() error {
		link, err := site.host.Visit(ctx, site.guest.Dir)
		if err != nil {
			return err
		}
		config.Workspace, config.Locale = site.workspaceAt(link), locale()
		server, err := client.Open(ctx, link.ForProgram(), config)
		if err != nil {
			return err
		}
		defer server.Close()
		var list wire.TaskList
		if err := server.Call(ctx, "task/list", wire.ListParams{}, &list); err != nil {
			return err
		}
		// A folder that was deleted may still have tasks; one without any is a typo.
		if err := requireFolder(config.Workspace); err != nil && len(list.Tasks) == 0 {
			return err
		}
		return look(&visit{config.Workspace, server, list.Tasks})
	})
}

// visitTask is visit for the task whose id starts with the prefix.
func (a *app) visitTask(cmd *cobra.Command, config client.Config, prefix string, look func(visitedTask) error) error {
	return a.visit(cmd, config, func(v *visit) error {
		task, err := v.task(prefix)
		if err != nil {
			return err
		}
		return look(visitedTask{task, v.server})
	})
}

// task returns the task with the id, or else the only one whose id starts with it.
func (v *visit) task(prefix string) (wire.Task, error) {
	var match wire.Task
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
		return match, fmt.Errorf("no such task %.200q in the workspace %s; \"chipd list\" gives the ids", prefix, escape.Line(v.workspace))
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
