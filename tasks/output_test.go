//go:build unix

package tasks

import (
	"bytes"
	"testing"
)

// BenchmarkScreenMaskingAndLog takes plain lines the whole way, without a terminal.
func BenchmarkScreenMaskingAndLog(b *testing.B) {
	line := []byte("0000001 compiling linking module src/server/handler.go in 12ms cache hit for package\r\n")
	batch := bytes.Repeat(line, 64<<10/len(line))
	spec := Spec{Cols: 120, Rows: 40, Env: []string{"DEMO_TOKEN=abcdefghij0123456789", "DB_PASSWORD=correct-horse-battery"}}
	o := newOutput(spec, b.TempDir(), func(err error) { b.Error(err) })
	defer o.finish(0)
	b.SetBytes(int64(len(batch)))
	for b.Loop() {
		o.write(batch)
	}
}
