// Package pane is "chipd chips": a workspace's chips on a whole terminal, with keys for what they offer.
package pane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/draw"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/wire"
)

// Config says whose chips to show.
type Config struct {
	Host   host.Host
	Guest  host.Guest // its Dir is the workspace
	Locale string
}

// pane belongs to the goroutine of Show.
type pane struct {
	Config
	terminal *terminal
	board    *board

	chats    []wire.Chat // as last drawn, so that a key applies to what the person saw
	selected string      // a task's id
	dialog   dialog      // takes the keys, if there is one
	notice   string      // stands in the last line until the next key
	failures chan error  // of requests
}

// A dialog is about one question of one chip. It stays when that closes, so that
// the rest of a password is not taken for keys, nor a yes for the next question.
type dialog interface {
	// lines may be as many as rows, and each as wide as cols.
	lines(cols, rows int) []string
	// press reports whether the dialog is over, and the request that it makes then, if any.
	press(key string) (over bool, method string, params any)
}

var errQuit = errors.New("the person has quit")

// Show draws on stdout and reads stdin, which must be a terminal, until the person quits or the context ends.
func Show(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &pane{Config: config, terminal: newTerminal(), board: newBoard(), failures: make(chan error)}
	if err := p.board.start(ctx, config); err != nil {
		return err
	}
	if err := p.terminal.enter(); err != nil {
		return err
	}
	defer p.terminal.leave()
	if err := p.loop(ctx); !errors.Is(err, errQuit) {
		return err
	}
	return nil
}

func (p *pane) loop(ctx context.Context) error {
	resized := make(chan os.Signal, 1)
	system.NotifyResize(resized)
	defer signal.Stop(resized)
	for {
		p.terminal.show(p.lines(draw.Size(os.Stdout)))
		var tick <-chan time.Time
		if slices.ContainsFunc(p.chips(), func(chip wire.Chip) bool { return chip.Status == "working" }) {
			tick = time.After(draw.FrameInterval)
		}
		select {
		case read := <-p.terminal.input():
			for _, key := range p.terminal.keysOf(read) {
				if err := p.press(ctx, key); err != nil {
					return err
				}
			}
		case err := <-p.failures:
			p.notice = err.Error()
		case <-resized:
			p.terminal.forget()
		case <-p.board.changed:
		case <-tick:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pane) chips() (chips []wire.Chip) {
	for _, chat := range p.chats {
		chips = append(chips, chat.Chips...)
	}
	return chips
}

// place returns the selected chip's index, or -1.
func (p *pane) place() int {
	return slices.IndexFunc(p.chips(), func(chip wire.Chip) bool { return chip.TaskID == p.selected })
}

// choose selects the chip with the index, or the nearest.
func (p *pane) choose(index int) {
	if chips := p.chips(); len(chips) > 0 {
		p.selected = chips[max(min(index, len(chips)-1), 0)].TaskID
	}
}

func (p *pane) press(ctx context.Context, key string) error {
	p.notice = ""
	switch {
	case key == keyHangUp:
		return errQuit
	case p.dialog != nil:
		if over, method, params := p.dialog.press(key); over {
			p.dialog = nil
			p.request(ctx, method, params)
		}
	case key == "q" || key == keyInterrupt:
		return errQuit
	case key == keyUp || key == "k":
		p.choose(p.place() - 1)
	case key == keyDown || key == "j":
		p.choose(p.place() + 1)
	case p.place() >= 0:
		return p.act(ctx, key, p.chips()[p.place()])
	}
	return nil
}

func (p *pane) act(ctx context.Context, key string, chip wire.Chip) error {
	answers := key == "a" || key == keyEnter
	switch {
	case key == "c" && chip.Action.Kind == "cancel":
		p.request(ctx, "task/cancel", wire.TaskParams{TaskID: chip.TaskID})
	case key == "d" && chip.Action.Kind == "dismiss":
		p.request(ctx, "chips/dismiss", wire.TaskParams{TaskID: chip.TaskID})
	case answers && chip.Approval != nil:
		p.dialog = newApproval(chip)
	case answers && chip.Prompt != nil:
		p.dialog = &answer{chip: chip}
	case key == "o":
		return p.open(chip)
	}
	return nil
}

// request does not wait, as a cancel lasts until the task is gone. It makes none without a method.
func (p *pane) request(ctx context.Context, method string, params any) {
	if method == "" {
		return
	}
	go func() {
		if err := p.board.call(ctx, method, params); err != nil {
			select {
			case p.failures <- err:
			case <-ctx.Done():
			}
		}
	}()
}

// open gives the terminal to "chipd attach" until the person leaves that, or the task ends.
func (p *pane) open(chip wire.Chip) error {
	attach, err := system.Self("attach", "--state-dir", p.Host.StateDir, "--workspace", p.Guest.Dir, "--", chip.TaskID)
	if err != nil {
		return err
	}
	p.terminal.leave()
	attach.Stdin, attach.Stdout, attach.Stderr = os.Stdin, os.Stdout, os.Stderr
	_ = attach.Run() // it says itself what went wrong
	fmt.Print("Press a key to go back to the chips.\n")
	return p.terminal.enterAfterKey()
}
