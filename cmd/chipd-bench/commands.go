//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// bareShell is the peer of a program that starts, does a little and exits.
func (s *site) bareShell() runner {
	return runner{name: "`bash -c true`", run: func() { output(s.command(s.shell, "-c", "true")) }}
}

// starts times the subcommands from start to exit, beside a host that is in use.
func (b *bench) starts() {
	s := b.newSite()
	defer s.close()
	m := s.connect("--guard")
	defer m.Close()
	ids := strings.NewReplacer(
		"FINISHED", output(s.command(b.chipd, "start", "echo done")),
		"ASKING", m.call("execute", params{"command": "true", "needs": []string{"unsandboxed"}, "timeout": "1ms"}).ID)
	// Doctor and setup would look at the user's own agents.
	for _, line := range []string{
		"--version", "list", "logs FINISHED", "attach FINISHED", "cancel FINISHED", "approve --show ASKING", "policy check ls",
		"start true", "run true", "serve", "serve --shared", "mcp", "help doctor", "help setup", "stop",
	} {
		chipd := runner{name: "chipd", run: func() { output(s.command(b.chipd, strings.Fields(ids.Replace(line))...)) }}
		b.race("`chipd "+line+"`", none, 2*b.rounds, chipd, s.bareShell())
	}
}

// hook times what every prompt waits for, in a conversation that has no result pending.
func (b *bench) hook() {
	s := b.newSite()
	defer s.close()
	chipd := runner{name: "chipd", run: func() {
		cmd := s.command(b.chipd, "hook")
		cmd.Stdin = strings.NewReader(`{"hook_event_name": "UserPromptSubmit", "session_id": "bench"}`)
		said := output(cmd)
		expect(said == "", "the hook says %s", said)
	}}
	b.race("the hook at a prompt, with no host", none, 4*b.rounds, chipd, s.bareShell())
	m := s.connect()
	defer m.Close()
	b.race("the hook at a prompt", none, 4*b.rounds, chipd, s.bareShell())
}

// typedKey times a key's way to a program that echoes it, as an editor or a shell does, and back.
func (b *bench) typedKey() {
	const echo = `stty -icanon -echo; printf 'ready ~'; exec cat`
	s := b.newSite()
	defer s.close()
	id := output(s.command(b.chipd, "start", echo))
	chipd, leave := typist("`chipd attach`", s.command(b.chipd, "attach", id))
	defer leave()
	bare, leave := typist("a bare terminal", s.command(b.shell, "-c", echo))
	defer leave()
	tmux, leave := typist("tmux", s.command("tmux", "-S", filepath.Join(b.newFolder(nil), "tmux"), "-f", os.DevNull,
		"set", "-g", "status", "off", ";", "set", "-g", "exit-unattached", "on", ";", "new-session", echo))
	defer leave()
	b.race("a key typed in a live terminal, to its echo", none, 8*b.rounds, chipd, tmux, bare)
}

// typist starts a program on a terminal, and awaits its first "~". Each run types another and awaits that.
func typist(name string, cmd *exec.Cmd) (_ runner, leave func()) {
	if cmd.Err != nil {
		return runner{name: name}, func() {}
	}
	terminal := startOnTerminal(cmd)
	hangUp := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }) // which ends a read that is stuck
	screen := bufio.NewReader(terminal)
	must(screen.ReadString('~'))
	press := func() {
		must(terminal.WriteString("~"))
		must(screen.ReadString('~'))
	}
	return runner{name: name, run: press}, func() {
		hangUp.Stop()
		terminal.Close()
		_ = cmd.Wait() // it was hung up on
	}
}
