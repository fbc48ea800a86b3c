//go:build linux && !amd64

package probe

// arm64 and its contemporaries have only pselect6, ppoll and epoll_pwait, so
// the older forms get numbers that no call has.
const (
	sysSelect = -2 - iota
	sysPoll
	sysEpollWait
)
