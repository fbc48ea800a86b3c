package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/paths"
)

func TestEmptyDotGitMakesNoCheckout(t *testing.T) {
	outer, home := paths.Canonical(t.TempDir()), t.TempDir()
	inner := filepath.Join(outer, "inner")
	require.NoError(t, os.MkdirAll(outer+"/.git", 0o700))
	require.NoError(t, os.MkdirAll(inner+"/src", 0o700))
	require.NoError(t, os.WriteFile(inner+"/.git", nil, 0o600))
	assert.Empty(t, Checkout(inner+"/src", home))

	require.NoError(t, os.WriteFile(outer+"/.git/HEAD", []byte("ref: refs/heads/main\n"), 0o600))
	assert.Equal(t, outer, Checkout(inner+"/src", home))

	require.NoError(t, os.WriteFile(inner+"/.git", []byte("gitdir: ../.git/worktrees/inner\n"), 0o600))
	assert.Equal(t, inner, Checkout(inner+"/src", home))
}
