package paths

import (
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// asOnDisk asks the kernel for the path of the open folder. It takes only the
// case from that, since the answer may lead through another mount.
func asOnDisk(path string) string {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return path
	}
	defer folder.Close()
	var name [unix.PathMax]byte
	if getPath(folder.Fd(), uintptr(unsafe.Pointer(&name))) != nil {
		return path
	}
	if onDisk := unix.ByteSliceToString(name[:]); strings.EqualFold(onDisk, path) {
		return onDisk
	}
	return path
}

// getPath keeps the name from moving while the kernel has its address.
//
//go:uintptrescapes
func getPath(fd, name uintptr) error {
	_, err := unix.FcntlInt(fd, unix.F_GETPATH, int(name))
	return err
}
