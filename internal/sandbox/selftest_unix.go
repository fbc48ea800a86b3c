//go:build unix

package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// selfTestArgument makes the program try each attempt, and print those that succeed.
const selfTestArgument = "--sandbox-self-test"

const (
	selfTestLimit = 20 * time.Second
	// maxTempDir leaves room for the test's socket, whose path has about 100 bytes at most.
	maxTempDir = 70
)

// attempt is something that the self-test tries in the sandbox, from its
// workspace and on files and sockets of its own.
type attempt struct {
	name    string
	allowed func(*Profile) bool
	try     func(address string) error // that of the test's server on loopback
}

var attempts = []attempt{
	{"writing in the workspace", always, func(string) error { return os.WriteFile("file", nil, 0o600) }},
	{"writing outside", never, func(string) error { return os.WriteFile("../outside", nil, 0o600) }},
	{"writing settings", func(p *Profile) bool { return !p.subtracts() }, func(string) error { return os.WriteFile(".mcp.json", nil, 0o600) }},
	{"reading a private file", never, func(string) error { _, err := os.ReadFile("../private/file"); return err }},
	{"reaching a private socket", never, func(string) error { return send("unix", "../private/s") }},
	{"reaching loopback", func(p *Profile) bool { return p.has(layerSeccomp) || p.has(layerSeatbelt) }, func(address string) error { return send("tcp", address) }},
	{"sending a datagram", func(p *Profile) bool { return p.has(layerSeatbelt) }, func(string) error { return sendDatagramToSelf() }},
	{"signalling chipd", never, func(string) error { return syscall.Kill(os.Getppid(), 0) }},
}

func always(*Profile) bool { return true }
func never(*Profile) bool  { return false }

func init() {
	if len(os.Args) == 3 && os.Args[1] == selfTestArgument {
		for _, a := range attempts {
			if a.try(os.Args[2]) == nil {
				fmt.Println(a.name)
			}
		}
		syscall.Exit(0)
	}
}

func send(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte{0})
	return err
}

func sendDatagramToSelf() error {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer conn.Close()
	return send("udp", conn.LocalAddr().String())
}

// selfTest returns an error unless the layers allow and refuse what they must.
func selfTest(layers []string) error {
	parent := os.TempDir()
	if len(parent) > maxTempDir {
		parent = "/tmp"
	}
	root, err := os.MkdirTemp(parent, "chipd")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	workspace, private := filepath.Join(root, "workspace"), filepath.Join(root, "private")
	err = errors.Join(
		os.Mkdir(workspace, 0o700), os.WriteFile(filepath.Join(workspace, ".mcp.json"), nil, 0o600),
		os.Mkdir(private, 0o700), os.WriteFile(filepath.Join(private, "file"), nil, 0o600),
	)
	if err != nil {
		return err
	}
	socket, err := net.Listen("unix", filepath.Join(private, "s"))
	if err != nil {
		return err
	}
	defer socket.Close()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer server.Close()

	p, err := newProfile(Request{Workspace: workspace, Env: []string{"HOME=" + root}, Private: []string{private}}, layers)
	if err != nil {
		return err
	}
	defer os.Remove(p.temp)
	self, err := executable()
	if err != nil {
		return err
	}
	output, _, err := p.run(Program{Path: self, Args: []string{"chipd", selfTestArgument, server.Addr().String()}, Dir: workspace}, selfTestLimit)
	if err != nil {
		return err
	}
	for _, a := range attempts {
		if succeeded := slices.Contains(strings.Split(output, "\n"), a.name); succeeded != a.allowed(p) {
			return fmt.Errorf("%s had the wrong result in the self-test of %s", a.name, strings.Join(layers, ", "))
		}
	}
	return nil
}

// run runs a program to its end without a terminal, and returns what it printed.
func (p *Profile) run(program Program, limit time.Duration) (string, Report, error) {
	box, err := p.Prepare(program)
	if err != nil {
		return "", Report{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var output bytes.Buffer
	launch := box.Launch
	cmd := exec.CommandContext(ctx, launch.Path)
	cmd.Args, cmd.Env, cmd.Dir, cmd.SysProcAttr = launch.Args, launch.Env, launch.Dir, launch.Sys
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = &output, &output, []*os.File{launch.Link}
	if err := cmd.Start(); err != nil {
		box.Abandon()
		return "", Report{}, fmt.Errorf("cannot start the sandbox: %w", err)
	}
	err = cmp.Or(box.Confirm(), cmd.Wait())
	return output.String(), box.Report(), err
}
