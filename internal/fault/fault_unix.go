//go:build unix

package fault

import "syscall"

var noRoom = []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}

func isShortage(errno syscall.Errno) bool { return errno == syscall.ENOMEM }

// WhileInUse renames or removes a file by calling change. No reader can hinder that here.
func WhileInUse(change func() error) error { return change() }
