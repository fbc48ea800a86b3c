package server

import (
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
)

func (c *session) listChips(p wire.ListParams) (any, error) {
	var check checker
	chatID := check.chatID(p.ChatID)
	if check.err != nil {
		return nil, check.err
	}
	list := wire.ChatList{Chats: []wire.Chat{}}
	for _, chat := range c.manager.Chats(chatID) {
		list.Chats = append(list.Chats, reply.Chat(chat, c.settings.language))
	}
	return list, nil
}

func (c *session) dismiss(p wire.TaskParams) (any, error) {
	task, err := c.manager.Find(p.TaskID)
	if err != nil {
		return nil, err
	}
	return nil, task.Dismiss()
}
