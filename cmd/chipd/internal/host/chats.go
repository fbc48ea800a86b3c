package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/notes"
	"github.com/chipd/chipd/server"
)

// Chat says where an outside agent works, and which host has its tasks. An agent
// that starts before any editor has a host of its own, so this is how editors,
// the command line and the agent's hook find it.
type Chat struct {
	ID     string
	Folder string
	Host   Host
}

func (h Host) chatNotes() notes.Folder {
	return notes.Folder(filepath.Join(h.StateDir, "agents", "chats"))
}

// Announce records that this host has the chat of an agent that works in the folder.
func (h Host) Announce(chatID, folder string) error {
	folder = server.Canonical(folder)
	return h.chatNotes().Write(digest(chatID)+"-"+digest(folder), strings.Join([]string{folder, h.Workspace, h.Task, chatID}, "\x00"))
}

// chats returns the announced chats whose notes' names have the prefix.
func (h Host) chats(prefix string) (chats []Chat) {
	for _, note := range h.chatNotes().ReadAll(prefix) {
		if fields := strings.SplitN(note, "\x00", 4); len(fields) == 4 {
			h.Workspace, h.Task = fields[1], fields[2]
			chats = append(chats, Chat{ID: fields[3], Folder: fields[0], Host: h})
		}
	}
	return chats
}

// FindChat returns the announcements of a chat, one for each folder in which it has worked.
func (h Host) FindChat(chatID string) []Chat { return h.chats(digest(chatID)) }

// Neighbour is a running host that has chats of agents in somebody else's folders.
type Neighbour struct {
	Host    Host
	ChatIDs []string
}

// Neighbours returns the hosts, other than h, of the agents that work in the folders or below them.
func (h Host) Neighbours(folders ...string) (neighbours []Neighbour) {
	for _, chat := range h.chats("") {
		if !slices.ContainsFunc(folders, func(folder string) bool { return covers(folder, chat.Folder) }) {
			continue
		}
		i := slices.IndexFunc(neighbours, func(n Neighbour) bool { return n.Host == chat.Host })
		if i < 0 {
			i = len(neighbours)
			neighbours = append(neighbours, Neighbour{Host: chat.Host})
		}
		neighbours[i].ChatIDs = append(neighbours[i].ChatIDs, chat.ID)
	}
	return slices.DeleteFunc(neighbours, func(n Neighbour) bool { return n.Host.Key() == h.Key() || !n.Host.Running() })
}

// LastAnnouncement returns when a chat was last announced, which is quick to find out.
func (h Host) LastAnnouncement() time.Time {
	info, err := os.Stat(string(h.chatNotes()))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
