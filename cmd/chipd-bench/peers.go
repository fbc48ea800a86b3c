//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/ptmx"
)

//go:embed peer/*.js* tokens/*.js*
var nodeFiles embed.FS

// peer is another way from a command to its text.
type peer struct {
	name  string
	run   func(command string) (text string) // nil if it could not be started
	close func()
	pid   int
}

// optional says why, if the peer cannot be started.
func optional(name string, start func() *peer) (p *peer) {
	var err error
	defer func() {
		if err != nil {
			log.Printf("%s is %s: %v", name, notMeasured, err)
			p = &peer{close: func() {}}
		}
		p.name = name
	}()
	defer catch(&err)
	return start()
}

func (p *peer) runs(command string) runner {
	if p.run == nil {
		return runner{name: p.name}
	}
	return runner{name: p.name, run: func() { p.run(command) }}
}

// limit runs a command on a terminal and throws the bytes away.
func (b *bench) limit(command string) runner {
	return runner{name: "the limit", run: func() {
		cmd := exec.Command(b.shell, "-c", command)
		drain(startOnTerminal(cmd))
		check(cmd.Wait())
	}}
}

// piped does the same with a pipe.
func (b *bench) piped(command string) runner {
	return runner{name: "a pipe", run: func() {
		cmd := exec.Command(b.shell, "-c", command)
		pipe := must(cmd.StdoutPipe())
		check(cmd.Start())
		drain(pipe.(*os.File))
		check(cmd.Wait())
	}}
}

// startOnTerminal returns the terminal's other end, whose reads block in the kernel.
func startOnTerminal(cmd *exec.Cmd) *os.File {
	ours, theirs, err := ptmx.Open()
	check(err)
	defer theirs.Close()
	check(unix.SetNonblock(int(ours.Fd()), false))
	check(unix.IoctlSetWinsize(int(ours.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: cols, Row: rows}))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	cmd.SysProcAttr = &unix.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	return ours
}

func drain(file *os.File) {
	defer file.Close()
	file.Fd() // makes reads block in the kernel
	buffer := make([]byte, 64<<10)
	for {
		if _, err := file.Read(buffer); err != nil {
			return
		}
	}
}

// bubblewrap is a bare sandbox, in which the workspace is writable and there is no network.
func (s *site) bubblewrap() *peer {
	return optional("bwrap", func() *peer {
		p := &peer{close: func() {}, run: func(command string) string {
			return output(s.command("bwrap", "--ro-bind", "/", "/", "--bind", s.workspace, s.workspace, "--dev", "/dev", "--proc", "/proc",
				"--unshare-user", "--unshare-pid", "--unshare-net", "--new-session", "--die-with-parent", s.shell, "-c", command))
		}}
		p.run("true")
		return p
	})
}

func (b *bench) startNode() *peer {
	cmd := exec.CommandContext(b.ctx, "node", filepath.Join(b.installPackages("peer"), "peer.js"), b.shell, strconv.Itoa(cols), strconv.Itoa(rows))
	cmd.Stderr = os.Stderr
	stdin := must(cmd.StdinPipe())
	requests, replies := json.NewEncoder(stdin), json.NewDecoder(must(cmd.StdoutPipe()))
	check(cmd.Start())
	p := &peer{pid: cmd.Process.Pid}
	p.run = func(command string) (text string) {
		check(requests.Encode(command))
		check(replies.Decode(&text))
		return text
	}
	p.close = func() {
		stdin.Close()
		_ = cmd.Wait() // a failure has shown in run
	}
	for range 10 { // warms node's compiler
		p.run("true")
	}
	return p
}

// installPackages returns a copy of one of the nodeFiles' folders with its npm packages.
// It lies in the user's cache, named after all that those depend on.
func (b *bench) installPackages(folder string) string {
	files := must(fs.Sub(nodeFiles, folder))
	prefix := output(exec.Command("node", "-p", "path.resolve(process.execPath, '../..')"))
	key := sha256.New()
	fmt.Fprint(key, output(exec.Command("node", "--version")))
	for _, name := range must(fs.Glob(files, "*")) {
		key.Write(must(fs.ReadFile(files, name)))
	}
	dir := filepath.Join(must(os.UserCacheDir()), "chipd-bench", fmt.Sprintf("%.8x", key.Sum(nil)))
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	log.Printf("installing the packages of %s/package.json in %s", folder, dir)
	check(os.MkdirAll(filepath.Dir(dir), 0o700))
	npm := exec.CommandContext(b.ctx, "npm", "ci", "--no-audit", "--no-fund")
	npm.Dir = must(os.MkdirTemp(filepath.Dir(dir), "installing"))
	defer os.RemoveAll(npm.Dir)
	npm.Env = append(npm.Environ(), "npm_config_nodedir="+prefix) // node's own headers, not a download
	check(os.CopyFS(npm.Dir, files))
	output(npm)
	check(os.Rename(npm.Dir, dir))
	return dir
}

// startTmux starts a tmux server of our own. One call of its client then starts
// a command, waits for its end and captures the pane. The end is a title that
// follows the output, because tmux 3.3 now and then misses the exit of a pane.
func (b *bench) startTmux() *peer {
	socket := filepath.Join(b.dir, "tmux")
	tmux := func(args ...string) string {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		return output(exec.CommandContext(ctx, "tmux", append([]string{"-S", socket, "-f", os.DevNull}, args...)...))
	}
	// The first session is never used, but keeps the server alive.
	tmux("new-session", "-d", "cat", ";", "set-hook", "-g", "pane-title-changed", "wait-for -S ended")
	return &peer{
		run: func(command string) string {
			return tmux("new-session", "-d", "-s", "run", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), b.shell, "-c", command+`; printf '\033]2;ended\007'; read`,
				";", "wait-for", "ended", ";", "capture-pane", "-p", "-J", "-S", "-", "-t", "run", ";", "kill-session", "-t", "run")
		},
		close: func() { tmux("kill-server") },
	}
}
