package server

import (
	"context"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

const (
	tokenPrefix = "chipd/"
	// maxBars bounds the bars of a client that never answers their creation.
	maxBars = 2 * tasks.MaxWorking
)

// progress shows working chips as LSP progress, for editors without a plugin.
type progress struct {
	mu   sync.Mutex
	bars []*bar
	// expected are the tasks of chipd.run that have no bar yet. They get one even
	// if they finish first, since nothing else tells the person how they ended.
	expected map[string]bool
}

type barStage int

const (
	barNew barStage = iota
	barAsked
	barCreated
	barBegun
	barRefused
)

type bar struct {
	chatID string
	chip   wire.Chip
	ended  bool
	stage  barStage
	shown  string // the last message sent
}

// follow brings the chat's bars up to its chips.
func (p *progress) follow(chat wire.Chat) {
	p.mu.Lock()
	defer p.mu.Unlock()
	known := map[string]bool{}
	for _, b := range p.bars {
		if b.chatID != chat.ChatID || b.ended {
			continue
		}
		known[b.chip.TaskID] = true
		if i := slices.IndexFunc(chat.Chips, func(chip wire.Chip) bool { return chip.TaskID == b.chip.TaskID }); i >= 0 {
			b.chip, b.ended = chat.Chips[i], chat.Chips[i].Status != string(tasks.Working)
		} else {
			b.chip, b.ended = wire.Chip{TaskID: b.chip.TaskID, Label: b.chip.Label}, true
		}
	}
	for _, chip := range chat.Chips {
		working := chip.Status == string(tasks.Working)
		if (working || p.expected[chip.TaskID]) && !known[chip.TaskID] && len(p.bars) < maxBars {
			p.bars = append(p.bars, &bar{chatID: chat.ChatID, chip: chip, ended: !working})
		}
		delete(p.expected, chip.TaskID)
	}
}

func (p *progress) expect(taskID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.expected == nil {
		p.expected = map[string]bool{}
	}
	p.expected[taskID] = true
}

func (p *progress) forget(taskID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.expected, taskID)
}

// frames returns what moves each bar on.
func (p *progress) frames(conn *rpc.Conn) (frames [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bars = slices.DeleteFunc(p.bars, func(b *bar) bool {
		if b.stage == barNew {
			frames = append(frames, p.create(b, conn))
		}
		frames = append(frames, b.advance()...)
		return b.ended && b.stage >= barBegun
	})
	return frames
}

func (p *progress) create(b *bar, conn *rpc.Conn) []byte {
	b.stage = barAsked
	return conn.Call(protocol.MethodWindowWorkDoneProgressCreate, lsp(protocol.WorkDoneProgressCreateParams{Token: b.token()}), func(err error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		b.stage = barCreated
		if err != nil {
			b.stage = barRefused
		}
		conn.NoteNews()
	})
}

func (b *bar) advance() (frames [][]byte) {
	message := b.message()
	if b.stage == barCreated {
		b.stage, b.shown = barBegun, message
		frames = append(frames, b.frame(protocol.WorkDoneProgressBegin{Kind: "begin", Title: b.chip.Label, Cancellable: new(true), Message: &message}))
	}
	switch {
	case b.stage != barBegun:
	case b.ended:
		frames = append(frames, b.frame(protocol.WorkDoneProgressEnd{Kind: "end", Message: &message}))
	case message != b.shown:
		b.shown = message
		frames = append(frames, b.frame(protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: &message}))
	}
	return frames
}

func (b *bar) message() string {
	detail := b.chip.LastLine
	if b.chip.Icon == "ready" {
		detail = b.chip.URL
	}
	if detail == "" {
		return b.chip.Description
	}
	return b.chip.Description + ": " + detail
}

func (b *bar) token() protocol.ProgressToken { return protocol.String(tokenPrefix + b.chip.TaskID) }

func (b *bar) frame(value any) []byte {
	return rpc.Notification(protocol.MethodProgress, lsp(protocol.ProgressParams{Token: b.token(), Value: protocol.LSPAny(lsp(value))}))
}

type cancelProgressParams struct {
	Token string `json:"token"`
}

func (c *session) cancelProgress(ctx context.Context, p cancelProgressParams) (any, error) {
	taskID, ours := strings.CutPrefix(p.Token, tokenPrefix)
	if !ours {
		return nil, rpc.Invalid("token must start with %q, not be %.80q", tokenPrefix, p.Token)
	}
	return c.cancel(ctx, wire.TaskParams{TaskID: taskID})
}
