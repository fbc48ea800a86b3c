package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// seatbeltBase starts from nothing, since a Mach service or an Apple event
// would otherwise run a program outside. In Seatbelt the last matching rule wins.
//
//   - The system's mktemp and the shims of the developer tools ignore TMPDIR, and write in the user's own folder.
//   - A terminal that a command makes comes with an extension that lets it open the other end.
//   - pgrep asks sysmond, and older versions of uv ask configd for the proxies.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/[0-9]+)$"))
(deny file-read-data (regex #"^/dev/ttys[0-9]+$"))
(allow file-read-data file-write-data file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/(tmp\.|xcrun_db)"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name
  "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership" "com.apple.bsd.dirhelper"
  "com.apple.FSEvents" "com.apple.system.notification_center" "com.apple.logd" "com.apple.sysmond"
  "com.apple.SystemConfiguration.configd"))
(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote ip "localhost:53"))
`

// seatbeltNetwork adds other addresses, name lookups and the checking of certificates.
const seatbeltNetwork = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name
  "com.apple.trustd.agent" "com.apple.TrustEvaluationAgent" "com.apple.ocspd" "com.apple.networkd"
  "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltLast closes what the default leaves open: two fcntl commands that change a file through a
// read-only descriptor, and XPC services. It also protects a copy of chipd that supervisors start from.
const seatbeltLast = `(deny system-fcntl (fcntl-command 80 110))
(deny mach-lookup (xpc-service-name-prefix ""))
(deny file-write* (regex #"/chipd-program[0-9]+(/|$)"))
`

// seatbeltArgs returns the options of sandbox-exec for the profile. Paths are
// parameters, so that none is read as part of the profile's text.
func (p *Profile) seatbeltArgs(terminals []string) (args []string) {
	var text strings.Builder
	add := func(format string, paths ...string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(args))
			args = append(args, "-D"+name+"="+path)
			fmt.Fprintf(&text, format+"\n", `(param "`+name+`")`)
		}
	}
	text.WriteString(seatbeltBase)
	if p.network {
		text.WriteString(seatbeltNetwork)
	}
	add("(allow file-read-data file-write-data file-ioctl (literal %s))", terminals...)
	for _, single := range p.singles {
		add("(allow file-write* (subpath %s))", single, single+".lock", single+".new", single+"-journal", single+"-wal", single+"-shm")
		add("(allow file-write* (prefix %s))", single+".tmp")
	}
	add("(allow file-write* (prefix %s))", p.probes...)
	var roots []string
	for _, a := range p.areas() {
		if a.Writable {
			add("(allow file-write* (subpath %s))", a.Path)
			roots = append(roots, a.Path)
		} else {
			add("(deny file-write* (subpath %s))", a.Path)
		}
	}
	add("(deny file-write* (subpath %s))", p.reserved...)
	// A rule cannot tell whose a socket in a temporary folder is, so only
	// those of Python's multiprocessing and of tsx, which serve one run, can be connected to.
	add("(allow network-bind network-inbound (subpath %s))", roots...)
	add(`(allow network-outbound (require-all (subpath %s) (regex #"/(pymp|tsx)-[^/]+/")))`, roots...)
	add("(allow network-outbound (subpath %s))", slices.Concat(p.folders, p.services)...)
	add("(allow network-outbound (literal %s))", p.granted...)
	add("(deny file-read-data file-write* network-outbound (subpath %s))", p.hidden...)
	// Rules go by path, so what is above them must stay in its place. The type keeps the rule from hard links.
	roots = slices.DeleteFunc(roots, func(path string) bool { return !isFolder(path) })
	add("(deny file-write-unlink (require-all (literal %s) (vnode-type DIRECTORY)))", append(p.movableParents(), roots...)...)
	return append(args, "-p", text.String()+seatbeltLast)
}
