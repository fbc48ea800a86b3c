package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// seatbeltBase starts from nothing, since a Mach service or an Apple event
// would otherwise run a program outside. In Seatbelt the last matching rule wins.
// The system's mktemp ignores TMPDIR, and makes "tmp.*" in the user's own folder.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|dtracehelper|fd/[0-9]+)$"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/tmp\."))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership" "com.apple.bsd.dirhelper" "com.apple.FSEvents" "com.apple.system.notification_center" "com.apple.logd"))
(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltNetwork adds other addresses, name lookups and the checking of certificates.
const seatbeltNetwork = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltArgs returns the options of sandbox-exec for the profile. Paths are
// parameters, so that none is read as part of the profile's text.
func (p *Profile) seatbeltArgs() (args []string) {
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
	add("(allow file-write* (subpath %s))", p.writable...)
	add("(allow file-write* (literal %s))", p.lent...)
	add("(allow network-bind network-inbound network-outbound (subpath %s))", p.workspace, p.temp)
	add("(allow network-outbound (literal %s))", p.granted...)
	protected := p.protected()
	add("(deny file-write* (subpath %s))", protected...)
	add("(deny file-read-data file-write* network-outbound (subpath %s))", p.hidden...)
	// Rules go by path, so what is above them must stay in its place.
	add("(deny file-write-unlink (literal %s))", movableParents(slices.Concat(protected, p.hidden), p.writable)...)
	add("(deny file-write-unlink (literal %s))", slices.DeleteFunc(slices.Clone(p.writable), func(path string) bool { return !isFolder(path) })...)
	return append(args, "-p", text.String())
}
