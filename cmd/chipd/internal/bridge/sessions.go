package bridge

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
)

// maxSessions is how many conversations have their chips printed, before all are forgotten.
const maxSessions = 256

// chipsLine replaces a conversation's chips.
type chipsLine struct {
	Session string      `json:"session"`
	Chips   []wire.Chip `json:"chips"`
}

// sessions prints the chips of the conversations that requests have named. It is safe for concurrent use.
type sessions struct {
	agent string // its process

	mu     sync.Mutex // held while a line is written, which keeps their order
	out    *json.Encoder
	byChat map[string]*session
}

type session struct {
	id       string
	revision int64 // of its last line, or -1
}

func newSessions(out io.Writer) *sessions {
	return &sessions{agent: system.Ancestor(1), out: json.NewEncoder(out), byChat: map[string]*session{}}
}

// enter makes a conversation the agent's current one, in whichever workspace it began, and returns its chat.
func (s *sessions) enter(ctx context.Context, server *client.Client, id string) (chatID string, err error) {
	chatID = agents.ChatOf(id)
	if err := server.Call(ctx, "chat/follow", wire.FollowParams{ChatID: chatID, Agent: s.agent}, nil); err != nil || !s.add(chatID, id) {
		return chatID, err
	}
	var list wire.ChatList
	err = server.Call(ctx, "chips/list", wire.ListParams{ChatID: &chatID}, &list)
	for _, chat := range list.Chats {
		s.print(chat)
	}
	return chatID, err
}

// add reports whether the conversation is new.
func (s *sessions) add(chatID, id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byChat[chatID] != nil {
		return false
	}
	if len(s.byChat) == maxSessions {
		clear(s.byChat)
	}
	s.byChat[chatID] = &session{id, -1}
	return true
}

func (s *sessions) print(chat wire.Chat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byChat[chat.ChatID]; known != nil && chat.Revision > known.revision {
		known.revision = chat.Revision
		_ = s.out.Encode(chipsLine{known.id, chat.Chips}) // the bridge ends with its reader
	}
}
