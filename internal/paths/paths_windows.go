package paths

import (
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"
)

// pathOf takes the host of a file URI for the server of a share.
func pathOf(location uri.URI) string { return location.FsPath() }

// clean also gives the drive a capital, as Windows does and VS Code does not.
func clean(path string) string {
	path = filepath.Clean(path)
	if drive := filepath.VolumeName(path); len(drive) == len("C:") {
		return strings.ToUpper(drive) + path[len(drive):]
	}
	return path
}

func sameSpelling(a, b string) bool { return strings.EqualFold(a, b) }
