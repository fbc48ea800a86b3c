//go:build unix

package pty

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkQuickCommand shows what the spare saves, and what a report costs a command that needs one.
func BenchmarkQuickCommand(b *testing.B) {
	bash, err := exec.LookPath("bash")
	require.NoError(b, err)
	launcher := NewLauncher()
	defer launcher.Close()
	for _, way := range []struct {
		name  string
		start func(Command, Sink) (*Terminal, error)
		carry bool
	}{{"without a spare", Start, false}, {"with a spare", launcher.Start, false}, {"carrying over", launcher.Start, true}} {
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				terminal, err := way.start(Command{Shell: bash, Script: "cd .", Dir: "/", Env: os.Environ(), Cols: 80, Rows: 24, Carry: way.carry}, nil)
				require.NoError(b, err)
				<-terminal.Exited()
				_, carried := terminal.Carried()
				require.Equal(b, way.carry, carried)
				terminal.Close()
			}
		})
	}
}
