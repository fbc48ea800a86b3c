package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/sandbox/seccomp"
)

// candidates are the sets of layers to test, best first.
var candidates = [][]string{
	{layerLandlock, layerSeccomp, layerMounts},
	{layerLandlock, layerSeccomp},
	{layerSeccomp, layerMounts},
	{layerLandlock, layerMounts},
	{layerLandlock},
	{layerMounts},
}

// self names the running program, even after an upgrade replaced its file.
const self = "/proc/self/exe"

func executable() (string, error) { return self, nil }

// layout is what a keeper must set up.
type layout struct {
	Areas          []area
	Pinned, Hidden []string
	Readable       []string
	Landlock       int // its ABI; 0 without that layer
	Mounts, Broker bool
	Network        bool // only without a broker is that the room's affair
	AllReads       bool // something hidden lies where only the broker hides it
}

// Plan is the room that a profile needs, with the files as they are at one moment.
type Plan struct {
	layout
	unreadable []string
	identity   string // of the layout and its files, to which mounts and Landlock's rules stick
	entries    string // changes with the entries of the folders that the layout lists one by one
}

// Plan makes the folders that the profile needs, and returns its room.
func (p *Profile) Plan() (*Plan, error) {
	if err := p.makeFolders(); err != nil {
		return nil, err
	}
	plan := &Plan{layout: layout{Mounts: p.has(layerMounts), Broker: p.has(layerSeccomp)}}
	plan.Network = p.network && !plan.Broker
	if p.has(layerLandlock) {
		if plan.Landlock = landlockABI(); plan.Landlock == 0 {
			return nil, errors.New("this kernel has no Landlock, or has it turned off")
		}
		if plan.Landlock < abiRefer && plan.Mounts {
			return nil, errors.New("this kernel's Landlock refuses to move files between folders, and mounts do better alone")
		}
	}
	var identity, entries strings.Builder
	present := func(path string) bool { return describe(&identity, path, false) }
	plan.Areas = slices.DeleteFunc(p.areas(), func(a area) bool { return !a.Writable && !plan.Mounts || !present(a.Path) })
	hidden := slices.DeleteFunc(slices.Clone(p.hidden), func(path string) bool { return !present(path) })
	if plan.Mounts {
		plan.Hidden = hidden
		plan.Pinned = slices.DeleteFunc(p.movableParents(), func(path string) bool { return !present(path) })
		for _, path := range hidden {
			if !slices.Contains(p.private, path) {
				describe(&entries, path, true)
			}
		}
	} else {
		plan.unreadable = slices.Clone(p.hidden)
		plan.AllReads = slices.ContainsFunc(p.hidden, func(path string) bool { return innermost(path, p.writable) != "" })
	}
	if plan.Broker && plan.Landlock > 0 {
		plan.unreadable = append(plan.unreadable, terminalsFolder)
	}
	for _, path := range plan.unreadable {
		for ; path != "/"; path = filepath.Dir(path) {
			describe(&entries, filepath.Dir(path), true)
		}
	}
	plan.identity, plan.entries = fmt.Sprint(plan.layout, plan.unreadable, identity.String()), entries.String()
	return plan, nil
}

// describe writes what tells a file from a later one at its path, and reports whether there is one.
func describe(w io.Writer, path string, withChanges bool) bool {
	var s unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME|unix.STATX_MTIME, &s) != nil {
		return false
	}
	if !withChanges {
		s.Mtime = unix.StatxTimestamp{}
	}
	fmt.Fprintln(w, s.Dev_major, s.Dev_minor, s.Ino, s.Btime.Sec, s.Btime.Nsec, s.Mtime.Sec, s.Mtime.Nsec)
	return true
}

// Room is a set of namespaces and a Landlock domain, in which a keeper starts
// processes. Only processes of one room can inspect each other. It is safe for concurrent use.
type Room struct {
	plan      Plan
	chat      *Chat
	readable  map[string]bool // the paths of plan.Readable
	keeper    int
	filter    []byte   // for each parent
	listeners sync.Map // by the ids of their parents

	mu       sync.Mutex // held while the keeper is being asked
	link     *os.File   // nil once closed
	outcomes *gob.Decoder
}

// Open builds a room for the chat, which costs a process and a descriptor until Close.
func (c *Chat) Open(plan *Plan) (*Room, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	r := &Room{plan: *plan, chat: c, readable: map[string]bool{}, filter: compile(plan.rules()), link: ours, outcomes: gob.NewDecoder(ours)}
	r.keeper, err = startKeeper(theirs, plan.Mounts)
	if err != nil {
		ours.Close()
		return nil, fmt.Errorf("cannot start its keeper: %w", err)
	}
	r.plan.Readable = allBut("/", plan.unreadable)
	for _, path := range r.plan.Readable {
		r.readable[path] = true
	}
	if _, err := r.ask(r.plan.layout); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// startKeeper closes the link.
func startKeeper(link *os.File, mounts bool) (pid int, err error) {
	defer link.Close()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer null.Close()
	sys := &syscall.SysProcAttr{}
	if mounts {
		sys = namespaces()
	}
	sys.Setsid = true
	return syscall.ForkExec(self, []string{keeperName}, &syscall.ProcAttr{
		Dir: "/", Env: []string{"GOMAXPROCS=1"}, Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), link.Fd()}, Sys: sys,
	})
}

// Fits reports whether a command with the plan can run in the room. It may read folders. A room that is in
// use is kept in spite of files that are newer than its rules, since the broker opens those, but not of folders.
func (r *Room) Fits(plan *Plan) bool {
	isNewFolder := func(path string) bool { return !r.readable[path] && isFolder(path) }
	return r.plan.identity == plan.identity && (r.plan.entries == plan.entries ||
		plan.Broker && r.Occupied() && !slices.ContainsFunc(allBut("/", plan.unreadable), isNewFolder))
}

// Occupied reports whether a command that was started in the room may still have processes.
func (r *Room) Occupied() bool { return r.chat.occupies(r) }

// Spawn starts a parent for commands: a child of this process in the room, in a session of its own and with the
// given descriptors. It must pass the one after those to seccomp.Adopt, on the thread that starts its commands.
// A goroutine then answers their system calls until the parent and they have ended, daemons included.
func (r *Room) Spawn(program Program, files []int) (pid int, err error) {
	link, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer theirs.Close()
	pid, err = r.start(order{Program: program}, append(files, int(theirs.Fd())))
	if err != nil {
		link.Close()
		return 0, err
	}
	r.sendFilter(link, pid)
	return pid, nil
}

// sendFilter takes over the link. A parent that gets no filter leaves.
func (r *Room) sendFilter(link *os.File, parent int) {
	if !r.plan.Broker { // the keeper's own filter does the rest
		_ = seccomp.Offer(link, compile(parentRules(parent)), false)
		link.Close()
		return
	}
	_ = seccomp.Offer(link, r.filter, true)
	l := &listener{}
	r.listeners.Store(parent, l)
	go func() {
		l.serve(link)
		r.listeners.CompareAndDelete(parent, l)
	}()
}

// runAlone starts a command as a child of this process, after which the room is of no further use.
func (r *Room) runAlone(p *Profile, program Program, files []int) (box *Box, pid int, err error) {
	link, theirs, err := socketPair()
	if err != nil {
		return nil, 0, err
	}
	defer theirs.Close()
	r.sendFilter(link, r.keeper)
	box, program = r.Prepare(p, Command{Program: program, Parent: r.keeper})
	pid, err = r.start(order{Program: program, Alone: true}, append(files, int(theirs.Fd())))
	return box, pid, err
}

func (r *Room) start(o order, files []int) (pid int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link == nil || unix.Sendmsg(int(r.link.Fd()), []byte{0}, unix.UnixRights(files...), nil, unix.MSG_NOSIGNAL) != nil {
		return 0, errKeeperGone
	}
	return r.ask(o)
}

var errKeeperGone = errors.New("the sandbox's keeper is gone")

func (r *Room) ask(request any) (pid int, err error) {
	_ = unix.Kill(r.keeper, unix.SIGCONT) // without a broker, a command could have stopped it
	var o outcome
	switch {
	case gob.NewEncoder(r.link).Encode(request) != nil || r.outcomes.Decode(&o) != nil:
		return 0, errKeeperGone
	case o.Problem != "":
		return 0, errors.New(o.Problem)
	case o.Errno != 0:
		return 0, o.Errno
	}
	return o.PID, nil
}

// Close ends the keeper, and leaves the room's processes as they are. It is safe to repeat.
func (r *Room) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link != nil {
		r.link.Close()
		r.link = nil
		_ = unix.Kill(r.keeper, unix.SIGKILL) // it is an unreaped child
		await(r.keeper)
	}
}

// namespaces gives a process a mount namespace and the right to change it. For
// most users that takes a user namespace, in which they keep their ids.
func namespaces() *syscall.SysProcAttr {
	if sets, err := capabilities(); err == nil && os.Geteuid() == 0 && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0 {
		return &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNS | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE}, // the second for the stand-ins of hidden files
	}
}
