package sandbox

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkHeldCall opens a missing file in the sandbox. What it takes beyond the run without seccomp is the price of naming refusals.
func BenchmarkHeldCall(b *testing.B) {
	for name, off := range map[string]string{"with seccomp": "", "without": layerSeccomp} {
		b.Run(name, func(b *testing.B) {
			workspace := b.TempDir()
			p, err := NewProfile(Request{Workspace: workspace, Env: []string{"HOME=" + b.TempDir(), offVariable + "=" + off}})
			if err != nil {
				b.Skip(err)
			}
			b.ResetTimer()
			_, _, err = p.run(Program{Path: self, Args: []string{"test", "try", "opens", strconv.Itoa(b.N)}, Dir: workspace}, time.Minute)
			require.NoError(b, err)
		})
	}
}
