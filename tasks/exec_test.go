package tasks

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/redact"
)

func TestSecretThatIsPrintedAtOnceIsMaskedInTheOutputFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	copied := &maskedCopy{file: file, masker: redact.New(nil)}
	o := newOutput(Spec{Cols: 80, Rows: 24}, "", nil)
	o.live.secrets.copy = copied

	var program sync.WaitGroup
	require.NoError(t, o.typed(Input{Text: "open-sesame\n"}, true, func() error {
		program.Go(func() { _, _ = copied.Write([]byte("got open-sesame\n")) })
		for range 1000 { // its chance to come first
			runtime.Gosched()
		}
		return nil
	}))
	program.Wait()
	require.NoError(t, copied.Close())

	written, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	assert.Equal(t, "got [redacted]\n", string(written))
}
