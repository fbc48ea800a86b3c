package server

import (
	"context"

	"github.com/chipd/chipd/internal/wire"
)

// chatDirectory tells where a chat's next command starts, unless that is the workspace.
func (c *session) chatDirectory(ctx context.Context, p wire.DirectoryParams) (any, error) {
	chat, err := c.view.chat(ctx, p.ChatID, toChange)
	if err != nil {
		return nil, err
	}
	if p.Reset {
		chat.ResetDir(chat.id)
	}
	if dir := chat.Carried(chat.id).Dir; c.settings.carryOver && dir != c.settings.workspace {
		return wire.Directory{Cwd: dir}, nil
	}
	return wire.Directory{}, nil
}
