package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLogStaysBoundedAcrossHostsAndKeepsItsEnd(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "hosts")
	path := filepath.Join(dir, "host.log")

	for host := range 3 {
		log := &boundedLog{path: path}
		for line := range 700 {
			_, err := fmt.Fprintf(log, "%s %d.%d\n", strings.Repeat("x", 1000), host, line)
			require.NoError(t, err)
		}
	}

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 2)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		assert.LessOrEqual(t, info.Size(), int64(maxLog))
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(string(text), " 2.699\n"))
}
