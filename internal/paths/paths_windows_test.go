package paths

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestURIsAndPathsAsEditorsSpellThem(t *testing.T) {
	for location, want := range map[string]string{
		"file:///c%3A/Users/J%C3%BCrgen/my%20app": `C:\Users\Jürgen\my app`,
		"file:///C:/work/":                        `C:\work`,
		"file://server/share/app":                 `\\server\share\app`,
		"vscode-remote://ssh-remote+box/d:/app":   `D:\app`,
		`c:/work/../app`:                          `C:\app`,
	} {
		path, ok := FromURI(location)
		assert.True(t, ok, location)
		assert.Equal(t, want, path)
	}
	for _, location := range []string{"file:///home/me", "app", `\app`} {
		_, ok := FromURI(location)
		assert.False(t, ok, location)
	}
}

func TestCanonicalHasTheCaseOnDisk(t *testing.T) {
	folder := filepath.Join(Canonical(t.TempDir()), "Projects")
	require.NoError(t, os.Mkdir(folder, 0o700))

	assert.Equal(t, folder, Canonical(strings.ToLower(folder)))
}
