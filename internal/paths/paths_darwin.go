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
	if onDisk := ofDescriptor(int(folder.Fd())); strings.EqualFold(onDisk, path) {
		return onDisk
	}
	return path
}

// ofDescriptor returns the path of an open file, or "".
func ofDescriptor(fd int) string {
	var path [unix.PathMax]byte
	getPath(uintptr(fd), uintptr(unsafe.Pointer(&path)))
	return unix.ByteSliceToString(path[:])
}

// getPath keeps the path from moving while the kernel has its address.
//
//go:uintptrescapes
func getPath(fd, path uintptr) {
	_, _ = unix.FcntlInt(fd, unix.F_GETPATH, int(path)) // if it fails, the path stays empty
}
