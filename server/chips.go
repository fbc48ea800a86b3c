package server

import (
	"context"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
)

func (c *session) listChips(ctx context.Context, p wire.ListParams) (any, error) {
	chatID, err := c.adoptListed(ctx, p)
	if err != nil {
		return nil, err
	}
	list := wire.ChatList{Chats: []wire.Chat{}}
	for _, chat := range c.manager.Chats(chatID) {
		list.Chats = append(list.Chats, reply.Chat(chat, c.settings.language))
	}
	return list, nil
}

func (c *session) dismiss(_ context.Context, p wire.TaskParams) (any, error) {
	task, err := c.manager.Find(p.TaskID)
	if err != nil {
		return nil, err
	}
	return nil, task.Dismiss()
}
