package prefix

import (
	"os"
	"strconv"
)

// pathOf returns the path of an open file, or "".
func pathOf(fd int) string {
	path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return path
}
