//go:build unix

package paths

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInsideGoesByWholeNames(t *testing.T) {
	for _, pair := range [][2]string{{"/a", "/a"}, {"/a/b", "/a"}, {"/a/..b", "/a"}, {"/a", "/"}, {"/", "/"}} {
		assert.True(t, Inside(pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{{"/ab", "/a"}, {"/a", "/a/b"}, {"/A", "/a"}, {"/a", ""}, {"", "/"}, {"", ""}} {
		assert.False(t, Inside(pair[0], pair[1]), pair)
	}
}

func TestResolveGoesWhereAWriteWould(t *testing.T) {
	root := Resolve(t.TempDir())
	require.NoError(t, os.MkdirAll(root+"/a/b", 0o700))
	for link, target := range map[string]string{"deep": "a/b", "dangling": "deep/../new", "far": root + "/gone/x", "loop": "loop/loop"} {
		require.NoError(t, os.Symlink(target, root+"/"+link))
	}

	for path, want := range map[string]string{
		"deep/":            "a/b",
		"deep/new/file":    "a/b/new/file",
		"deep/../new":      "a/new",
		"missing/../deep/": "a/b",
		"dangling":         "a/new",
		"far/file":         "gone/x/file",
	} {
		assert.Equal(t, root+"/"+want, Resolve(root+"/"+path), path)
	}
	assert.Empty(t, Resolve(root+"/loop/file"))
	assert.Empty(t, Resolve(root+strings.Repeat("/a", maxPath)))
	assert.Equal(t, root+"/loop", Canonical(root+"/./loop"))
}
