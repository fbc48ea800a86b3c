package client

import (
	"io"
	"os/exec"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

// Spawn starts this program as a lone server and returns its stdio. Closing
// that waits for the server to exit.
func Spawn(stateDir string, stderr io.Writer) (io.ReadWriteCloser, error) {
	cmd, err := system.Self("serve", "--state-dir", stateDir)
	if err != nil {
		return nil, err
	}
	p := &process{cmd: cmd}
	p.cmd.Stderr = stderr
	system.Detach(cmd) // Ctrl-C is the client's to handle
	p.WriteCloser, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	p.Reader, err = cmd.StdoutPipe()
	if err != nil {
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
