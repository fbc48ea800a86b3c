//go:build unix

package atomicfile

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUpdatesTakeTurnsAndKeepTheLinkAndTheMode(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/kept", nil, 0o600))
	require.NoError(t, os.Chmod(folder+"/kept", 0o640))
	require.NoError(t, os.Symlink("kept", folder+"/link"))

	var writers sync.WaitGroup
	for range 10 {
		writers.Go(func() {
			assert.NoError(t, Update(folder+"/link", func(old []byte) ([]byte, error) { return append(old, 'x'), nil }))
		})
	}
	writers.Wait()

	data, err := os.ReadFile(folder + "/kept")
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("x", 10), string(data))
	info, err := os.Stat(folder + "/kept")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
}
