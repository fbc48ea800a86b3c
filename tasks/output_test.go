//go:build unix

package tasks

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// BenchmarkOutput takes plain lines the whole way, through masking into the log.
func BenchmarkOutput(b *testing.B) {
	words := strings.Fields("compiling linking module src/server/handler.go in 12ms cache hit for package ok done warning: x=1 [INFO] (2/7)")
	for name, ending := range map[string]string{"screen": "\r\n", "pipe": "\n"} {
		random := rand.New(rand.NewPCG(1, 0))
		var batch []byte
		for n := 0; len(batch) < 64<<10; n++ {
			batch = fmt.Appendf(batch, "%07d", n)
			for range 4 + random.IntN(10) {
				batch = append(append(batch, ' '), words[random.IntN(len(words))]...)
			}
			batch = append(batch, ending...)
		}
		b.Run(name, func(b *testing.B) {
			spec := Spec{Cols: 120, Rows: 40, Pipes: name == "pipe", Env: []string{"DEMO_TOKEN=abcdefghij0123456789", "DB_PASSWORD=correct-horse-battery"}}
			b.SetBytes(int64(320 * len(batch)))
			for b.Loop() {
				o := newOutput(spec, b.TempDir(), func(err error) { b.Error(err) })
				for range 320 {
					o.write(batch)
				}
				o.finish(0)
			}
		})
	}
}
