package store

import (
	"os"
	"path/filepath"

	"github.com/chipd/chipd/internal/paths"
)

// folderName is the file that holds a workspace's path, of which its own name is only the digest.
const folderName = "folder"

// Workspaces returns the paths of the workspaces that have stored tasks: in the
// chat, or with "" in any. It leaves out what cannot be read just now.
func Workspaces(stateDir, chatID string) (folders []string) {
	dirs, _ := subfolders(filepath.Join(stateDir, "workspaces"))
	for _, dir := range dirs {
		w := workspace(dir)
		tasks := w.chats()
		if chatID != "" {
			tasks = w.chat(chatID)
		}
		if !hasEntries(tasks) {
			continue
		}
		if folder := w.folder(); folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

func hasEntries(path string) bool {
	dir, err := os.Open(path)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(1)
	return len(names) > 0
}

func (w workspace) isOf(folder string) bool { return digest(folder) == filepath.Base(string(w)) }

// name writes the workspace's path down, unless it is there.
func (w workspace) name(folder string) {
	file := filepath.Join(string(w), folderName)
	if written, _ := os.ReadFile(file); string(written) != folder {
		_ = os.WriteFile(file, []byte(folder), 0o600) // folder does without it
	}
}

// folder returns the workspace's path, or "" if that cannot be found out. Where it
// was never written down, it is looked for above the directories of the tasks.
func (w workspace) folder() string {
	if written, _ := os.ReadFile(filepath.Join(string(w), folderName)); w.isOf(string(written)) {
		return string(written)
	}
	for _, task := range w.taskFolders() {
		record, err := load(task)
		if err != nil {
			continue
		}
		for dir, below := paths.Canonical(record.Dir), ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if w.isOf(dir) {
				w.name(dir)
				return dir
			}
		}
	}
	return ""
}

// taskFolders leaves out what cannot be read just now.
func (w workspace) taskFolders() (all []string) {
	chats, _ := subfolders(w.chats())
	for _, chat := range chats {
		folders, _ := subfolders(chat)
		all = append(all, folders...)
	}
	return all
}
