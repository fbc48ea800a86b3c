// Package runner is "chipd run", the reference client: it does with a few
// commands all that an editor does with a chat's.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/draw"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

// The exit statuses besides 0.
const (
	StatusFailed      = 1
	StatusInterrupted = 130 // as a shell reports Ctrl-C
)

// Config says what to run, and how.
type Config struct {
	Commands  []string
	Host      host.Host // only its state folder and version count
	Workspace string
	Locale    string
	Options   wire.Options
	Timeout   time.Duration
	MaxBytes  int
	Trace     bool
}

type run struct {
	Config
	client   *client.Client
	chatID   string
	started  []string
	chips    []wire.Chip
	display  *display
	answers  *answers
	keepLogs bool // the results have left something out

	changed chan wire.Chat // holds the latest only
}

// Run runs the commands side by side, shows their chips on stderr, and prints
// their attachments on stdout. When the context ends, it cancels them.
func Run(ctx context.Context, config Config) (status int, err error) {
	r := &run{Config: config, chatID: "run-" + rand.Text(), changed: make(chan wire.Chat, 1)}
	r.display, r.answers = newDisplay(os.Stderr, !config.Trace), newAnswers(os.Stdin)
	steady := context.WithoutCancel(ctx)
	editor := client.Config{Workspace: r.Workspace, Locale: r.Locale, Options: r.Options, OnChips: r.noteChips}
	if r.Trace {
		editor.Trace = os.Stderr
	}
	link := r.Host.Lone(r.Workspace)
	defer link.Close()
	if r.client, err = client.Open(steady, link, editor); err != nil {
		return 0, err
	}
	defer r.client.Close()
	defer func() { err = cmp.Or(err, r.closeChat(steady)) }()

	// An empty chat's prepare checks the budget before anything has run.
	if err := r.client.Call(steady, "attachments/prepare", wire.PrepareParams{ChatID: r.chatID, MaxBytes: &r.MaxBytes}, nil); err != nil {
		return 0, fmt.Errorf("--max-bytes: %w", err)
	}
	if err := r.start(steady); err != nil {
		return 0, err
	}
	if err := r.follow(ctx); err != nil {
		return 0, err
	}
	if err := r.report(steady); err != nil {
		return 0, err
	}
	switch {
	case ctx.Err() != nil:
		return StatusInterrupted, nil
	case slices.ContainsFunc(r.chips, func(chip wire.Chip) bool { return chip.Status == "failed" && r.owns(chip) }):
		return StatusFailed, nil
	}
	return 0, nil
}

func (r *run) noteChips(chat wire.Chat) {
	if chat.ChatID != r.chatID {
		return
	}
	select {
	case <-r.changed:
	default:
	}
	r.changed <- chat
}

func (r *run) start(ctx context.Context) error {
	for i, command := range r.Commands {
		var report wire.Report
		params := wire.StartParams{ChatID: r.chatID, Command: command, Background: true, TimeoutMs: (r.Timeout + time.Millisecond - 1).Milliseconds()}
		if err := r.client.Call(ctx, "task/start", params, &report); err != nil {
			return fmt.Errorf("command %d: %w", i+1, err)
		}
		r.started = append(r.started, report.Task.ID)
		select {
		case chat := <-r.changed:
			r.chips = chat.Chips
			r.display.show(r.chips, nil)
		default:
		}
	}
	return nil
}

// owns tells the commands' own chips from those of what they left running.
func (r *run) owns(chip wire.Chip) bool { return slices.Contains(r.started, chip.TaskID) }

// follow shows the chips until all have finished. What the commands left
// running is cancelled when the last of them ends.
func (r *run) follow(ctx context.Context) error {
	steady, interrupted := context.WithoutCancel(ctx), ctx.Done()
	var cancels sync.WaitGroup
	defer cancels.Wait()
	defer r.answers.ask(nil)
	cancelled := map[string]bool{}
	ticker := time.NewTicker(draw.FrameInterval)
	defer ticker.Stop()
	for {
		working := slices.DeleteFunc(slices.Clone(r.chips), func(chip wire.Chip) bool { return !isWorking(chip) })
		if r.answers.typedAhead() {
			r.display.echoed("")
		}
		asking := r.answers.choose(working)
		r.display.show(r.chips, asking)
		if len(working) == 0 {
			return nil
		}
		for _, chip := range working {
			if !cancelled[chip.TaskID] && (ctx.Err() != nil || !slices.ContainsFunc(working, r.owns)) {
				cancelled[chip.TaskID] = true
				cancels.Go(func() { _ = r.client.Call(steady, "task/cancel", wire.TaskParams{TaskID: chip.TaskID}, nil) }) // the chip tells
			}
		}
		select {
		case chat := <-r.changed:
			r.chips = chat.Chips
		case line := <-r.answers.lines():
			if err := r.answer(steady, line); err != nil {
				return err
			}
		case <-ticker.C:
		case <-interrupted:
			interrupted = nil
		case <-r.client.Lost():
			return client.ErrLost
		}
	}
}

func (r *run) answer(ctx context.Context, l line) error {
	if text, shown := r.answers.echoOf(l); shown {
		r.display.echoed(text)
	}
	params, ok := r.answers.take(l)
	if !ok {
		return nil
	}
	err := r.client.Call(ctx, "task/input", params, nil)
	if errors.Is(err, client.ErrWrongState) {
		r.answers.putBack(l) // the prompt ended first
		return nil
	}
	return err
}
