// Package winpipe makes the server ends of Windows' named pipes, which only
// this user can open, and only on this machine. go-winio does their reads and
// writes, and dials them.
package winpipe
