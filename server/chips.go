package server

import (
	"context"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c *session) listChips(ctx context.Context, p wire.ListParams) (any, error) {
	listed, err := c.view.listed(ctx, p.ChatID)
	if err != nil {
		return nil, err
	}
	list := wire.ChatList{Chats: []wire.Chat{}}
	for _, part := range listed {
		for _, chat := range part.Chats(part.id) {
			list.Chats = append(list.Chats, c.wordChat(part.workspace, chat))
		}
	}
	return list, nil
}

// wordChat gives a chat as this client knows it.
func (c *session) wordChat(w *workspace, chat tasks.Chat) wire.Chat {
	name, leastRevision := c.view.name(chatRef{w, chat.ID})
	chat.ID, chat.Revision = name, max(chat.Revision, leastRevision)
	return reply.Chat(chat, c.settings.language)
}

func (c *session) dismiss(_ context.Context, p wire.TaskParams) (any, error) {
	task, err := c.view.task(p.TaskID)
	if err != nil {
		return nil, err
	}
	return nil, task.Dismiss()
}
