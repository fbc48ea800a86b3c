package ptmx

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// unlock lets the terminal's other end be opened, and returns its path.
func unlock(fd int) (name string, err error) {
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err != nil {
		return "", err
	}
	return "/dev/pts/" + strconv.Itoa(int(number)), unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
}
