//go:build unix

package policy

import (
	"testing"

	"github.com/chipd/chipd/internal/sandbox"
)

// BenchmarkQuickCommand is what the rules add to a call, without and with making its sandbox's profile.
func BenchmarkQuickCommand(b *testing.B) {
	p := newPlace(b, true, sampleRules)
	base := sandbox.Request{Env: []string{"HOME=" + p.Home, "PATH=" + p.getenv("PATH")}}
	for _, command := range []string{"true", "git status", "cd src && rm -rf dist && make 2>&1 | tail"} {
		r := Request{Command: command, Dir: p.Workspace, Shell: "bash"}
		b.Run("check/"+command, func(b *testing.B) {
			for b.Loop() {
				p.Check(r)
			}
		})
		b.Run("confine/"+command, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := p.Confine(r, base); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
