//go:build unix

package fault

import "syscall"

func isShortage(errno syscall.Errno) bool { return errno == syscall.ENOMEM }

// WhileInUse renames or removes a file by calling change. No reader can hinder that here.
func WhileInUse(change func() error) error { return change() }
