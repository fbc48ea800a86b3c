package client

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// Spawn starts this program as a lone server and returns its stdio. Closing
// that waits for the server to exit.
func Spawn(stateDir string, stderr io.Writer) (io.ReadWriteCloser, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(self, "serve", "--state-dir", stateDir)}
	p.cmd.Stderr = stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C is the client's to handle
	if p.WriteCloser, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.Reader, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	return p, p.cmd.Start()
}

type process struct {
	io.Reader
	io.WriteCloser
	cmd *exec.Cmd
}

func (p *process) Close() error {
	p.WriteCloser.Close()
	return p.cmd.Wait()
}
