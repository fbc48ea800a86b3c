// Package seccomp installs a filter of system calls on Linux. It stands apart from
// the sandbox so that a supervisor can use it before larger packages are initialised.
package seccomp

// NoLink stands for the link of a filter that has no listener.
const NoLink = -1
