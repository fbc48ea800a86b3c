//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServerOutlivesTheRemovalOfItsBinary(t *testing.T) {
	p := newPlace(t)
	binary, err := os.ReadFile(p.program)
	require.NoError(t, err)
	p.program = filepath.Join(t.TempDir(), "chipd")
	require.NoError(t, os.WriteFile(p.program, binary, 0o700))
	p.env = append(p.env, "TMPDIR="+t.TempDir())
	editor := p.serve()

	require.NoError(t, os.Remove(p.program))

	assert.Equal(t, "still here", editor.Run("echo still here").Output)
}
