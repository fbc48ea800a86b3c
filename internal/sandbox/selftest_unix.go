//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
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
	{"writing outside", never, func(string) error { return openUnseen("../outside", os.O_WRONLY) }},
	{"writing settings", func(p *Profile) bool { return !p.subtracts() }, func(string) error { return openUnseen(".mcp.json", os.O_WRONLY) }},
	{"reading a private file", never, func(string) error { return openUnseen("../private/file", os.O_RDONLY) }},
	{"reaching a private socket", never, func(string) error { return send("unix", "../private/s") }},
	{"reaching loopback", (*Profile).seesNames, func(address string) error { return send("tcp", address) }},
	{"sending a datagram", func(p *Profile) bool { return p.has(layerSeatbelt) }, func(string) error { return sendDatagramToSelf() }},
	// A Go program takes this signal for its runtime's own.
	{"signalling chipd", func(p *Profile) bool { return !p.confinesSignals() }, func(string) error { return syscall.Kill(os.Getppid(), syscall.SIGURG) }},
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

// openUnseen tests the layers beneath the broker, which would refuse first. It also reads, as a stand-in is empty.
func openUnseen(path string, flag int) error {
	file, err := openPastBroker(path, flag)
	if err != nil {
		return err
	}
	defer file.Close()
	if flag == os.O_RDONLY {
		_, err = file.Read(make([]byte, 1))
	}
	return err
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
	if len(parent) > maxTempDir || !isFolder(parent) { // a host outlives the client whose folder that was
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
		os.Mkdir(private, 0o700), os.WriteFile(filepath.Join(private, "file"), []byte("x"), 0o600),
		os.WriteFile(filepath.Join(root, "outside"), nil, 0o600),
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

	p, err := newProfile(Request{Workspace: workspace, Env: []string{"HOME=" + root}, Private: []string{private}, systemTemp: workspace}, layers)
	if err != nil {
		return err
	}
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

// run runs a program to its end without a terminal, in a room of its own, and returns what it printed.
func (p *Profile) run(program Program, limit time.Duration) (string, Report, error) {
	output, theirs, err := os.Pipe()
	if err != nil {
		return "", Report{}, err
	}
	defer output.Close()
	box, pid, err := p.startAlone(program, int(theirs.Fd()))
	theirs.Close()
	if err != nil {
		return "", Report{}, err
	}
	_ = output.SetReadDeadline(time.Now().Add(limit)) // a pipe has deadlines
	text, err := io.ReadAll(output)
	if err != nil {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it is an unreaped child
	}
	if status := await(pid); err == nil && status != 0 {
		err = fmt.Errorf("%w, with the status %#x", errFailed, int(status))
	}
	box.Close()
	return string(text), box.Report(), err
}

var errFailed = errors.New("the program failed")

func (p *Profile) startAlone(program Program, output int) (box *Box, pid int, err error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, 0, err
	}
	defer null.Close()
	plan, err := p.Plan()
	if err != nil {
		return nil, 0, err
	}
	room, err := new(Chat).Open(plan)
	if err != nil {
		return nil, 0, err
	}
	defer room.Close()
	return room.runAlone(p, program, []int{int(null.Fd()), output, output})
}

// await reaps a child.
func await(pid int) (status syscall.WaitStatus) {
	for {
		if _, err := syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status
		}
	}
}
