package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/ptmx"
	"github.com/chipd/chipd/internal/sandbox/seccomp"
)

// tries are what a test's script can do and a shell cannot.
var tries = map[string]func(argument string) error{
	"tcp":  func(address string) error { return send("tcp", address) },
	"udp":  func(address string) error { return send("udp", address) },
	"unix": func(path string) error { return send("unix", path) },
	"blocking-tcp": func(address string) error {
		return unix.Connect(socket(unix.AF_INET, unix.SOCK_STREAM), inet4(address))
	},
	"mapped-tcp": func(address string) error {
		to := netip.MustParseAddrPort(address)
		return unix.Connect(socket(unix.AF_INET6, unix.SOCK_STREAM), &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
	},
	"fast-open": func(address string) error {
		return unix.Sendto(socket(unix.AF_INET, unix.SOCK_STREAM), []byte{0}, unix.MSG_FASTOPEN, inet4(address))
	},
	"sendto": func(address string) error {
		return unix.Sendto(socket(unix.AF_INET, unix.SOCK_DGRAM), []byte{0}, 0, inet4(address))
	},
	"sendmsg": func(address string) error {
		fd := socket(unix.AF_INET, unix.SOCK_DGRAM)
		disconnect := unix.RawSockaddrInet4{Family: unix.AF_UNSPEC} // which must not undo the muting
		_, _, _ = unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&disconnect)), unsafe.Sizeof(disconnect))
		return unix.Sendmsg(fd, []byte{0}, nil, inet4(address), 0)
	},
	"serve": func(address string) error {
		network := "tcp"
		if _, _, err := net.SplitHostPort(address); err != nil {
			network = "unix"
		}
		server, err := net.Listen(network, address)
		if err != nil {
			return err
		}
		defer server.Close()
		return send(network, server.Addr().String())
	},
	"serve-one": func(address string) error {
		server, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		if err := os.WriteFile("address", []byte(server.Addr().String()), 0o600); err != nil {
			return err
		}
		_, err = server.Accept()
		return err
	},
	"on":     execOnPoorSystem,
	"layers": func(string) error { _, err := fmt.Println(Layers()); return err },
	"seccomp-listener": func(string) error {
		runtime.LockOSThread()
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // the next call fails without it
		ours, theirs, _ := socketPair()                      // likewise
		defer ours.Close()
		defer theirs.Close()
		return errors.Join(seccomp.Offer(ours, compile(nil), true), seccomp.Adopt(int(theirs.Fd())))
	},
	"interfaces": func(string) error { _, err := net.InterfaceAddrs(); return err },
	"io_uring": func(string) error {
		var params [120]byte
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0); errno != 0 {
			return errno
		}
		return nil
	},
	"mptcp": func(string) error {
		_, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)
		return err
	},
	"limit": func(pid string) error {
		n, _ := strconv.Atoi(pid)
		return unix.Prlimit(n, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},
	"signal-by-descriptor": func(pid string) error {
		n, _ := strconv.Atoi(pid)
		process, _ := unix.PidfdOpen(n, 0) // the next call fails without it
		return unix.PidfdSendSignal(process, unix.SIGTERM, nil, 0)
	},
	"unix-sendto": func(path string) error {
		return unix.Sendto(socket(unix.AF_UNIX, unix.SOCK_DGRAM), []byte{0}, 0, &unix.SockaddrUnix{Name: path})
	},
	"truncate":         func(path string) error { return unix.Truncate(path, 0) },
	"truncate-on-open": func(path string) error { _, err := unix.Open(path, unix.O_RDONLY|unix.O_TRUNC, 0); return err },
	"rename": func(both string) error {
		from, to, _ := strings.Cut(both, " ")
		return unix.Rename(from, to)
	},
	"calls-under-a-timer": callsUnderATimer,
	"datagram":            func(string) error { return sendDatagramToSelf() },
	"opens": func(count string) error {
		n, err := strconv.Atoi(count)
		for range n {
			_, _ = unix.Open("./missing", unix.O_RDONLY, 0)
		}
		return err
	},
	"set-flags": func(path string) error {
		fd, _ := unix.Open(path, unix.O_RDONLY, 0) // the next call fails without it
		return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, 0)
	},
	"terminal": func(string) error { _, _, err := ptmx.Open(); return err },
	"unmount":  func(path string) error { return unix.Unmount(path, unix.MNT_DETACH) },
	"make-writable": func(path string) error {
		return unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	},
}

// callsUnderATimer makes calls that the broker performs or passes on, while signals keep coming. Go's handlers restart calls.
func callsUnderATimer(string) error {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer server.Close()
	runtime.LockOSThread()
	go func(thread int) {
		for range time.Tick(200 * time.Microsecond) {
			_ = unix.Tgkill(os.Getpid(), thread, unix.SIGURG) // the thread is this process's own
		}
	}(unix.Gettid())
	for range 300 {
		fd := socket(unix.AF_INET, unix.SOCK_STREAM)
		if err := unix.Connect(fd, inet4(server.Addr().String())); err != nil {
			return err
		}
		accepted, err := server.Accept()
		if err != nil {
			return err
		}
		if err := errors.Join(accepted.Close(), unix.Close(fd), unix.Mkdir("folder", 0o700), unix.Rmdir("folder")); err != nil {
			return err
		}
	}
	return nil
}

func socket(family, kind int) int {
	fd, _ := unix.Socket(family, kind, 0) // the next call fails without it
	return fd
}

func inet4(address string) unix.Sockaddr {
	to := netip.MustParseAddrPort(address)
	return &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
}
