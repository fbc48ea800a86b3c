package mcp

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// wakeSentence arrives as the user's words, so it holds nothing that a command or a model wrote.
const wakeSentence = "[chipd] A background command has finished. Go on with its result."

const wakeLimit = 30 * time.Second

// wake has the agent start a turn in a chat's conversation. Its hook then adds the results, as to any prompt.
func (c *chats) wake(chatID string) {
	c.mu.Lock()
	chat := c.deliveries[chatID]
	c.mu.Unlock()
	if chat == nil || chat.session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), wakeLimit)
	defer cancel()
	words := c.host.config.Wake(chat.session, wakeSentence)
	if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "chipd: %s started no turn, so the result waits for the next prompt: %v: %.500s\n", words[0], err, output)
	}
}
