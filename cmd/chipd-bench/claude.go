//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/rpc"
)

// bashCall times what Claude Code starts for a call of its Bash tool while a person can answer,
// with the shell prefix and without. The snapshot of the user's shell, which both would read, is left out.
func (b *bench) bashCall() {
	s := b.newSite()
	defer s.close()
	bridge := s.command(b.chipd, "bridge", "--shell-prefix")
	lines := must(bridge.StdoutPipe())
	check(bridge.Start())
	defer bridge.Wait() //nolint:errcheck // it ends with its reader
	defer lines.Close()
	var greeting struct{ Prefix, Host string }
	check(json.NewDecoder(lines).Decode(&greeting))

	folder := b.newFolder(nil)
	script := `set -o monitor && eval "echo" < /dev/null && pwd -P >| ` + filepath.Join(folder, "cwd")
	call := func(line string) func() float64 {
		return func() float64 {
			file := must(os.Create(filepath.Join(folder, "output")))
			defer file.Close()
			cmd := s.command(b.shell, "-c", line)
			cmd.Stdout, cmd.Stderr = file, file
			cmd.Env = append(cmd.Env, "SHELL="+b.shell, "SANDBOX_RUNTIME=",
				"CHIPD_PREFIX="+string(rpc.Marshal(params{"host": greeting.Host, "chatId": "bench", "workspace": s.workspace, "attended": true})))
			time.Sleep(b.pause)
			return timed(func() { check(cmd.Run()) })
		}
	}
	calls := []func() float64{call(fmt.Sprintf("'%s' '%s'", greeting.Prefix, script)), call(script)}
	b.interleave(1, calls...)
	expect(strings.Contains(output(s.command(b.chipd, "list")), "echo"), "the prefix has made no task")
	times := b.interleave(8*b.rounds, calls...)
	with, without := times[0].median(), times[1].median()
	row("a quick Bash call of Claude Code's, through the shell prefix", "%.2f ms more", with-without, 5,
		fmt.Sprintf("chipd %.2f ms", with), fmt.Sprintf("without %.2f ms", without))
}
