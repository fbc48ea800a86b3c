package agents

import (
	"crypto/sha256"
	"fmt"
)

// ChatOf names the chat of an agent's conversation, alike in every process that serves it.
func ChatOf(session string) string {
	return fmt.Sprintf("mcp-%.8x", sha256.Sum256([]byte(session)))
}
