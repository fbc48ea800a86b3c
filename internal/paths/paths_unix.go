//go:build unix

package paths

import (
	"path/filepath"

	"go.lsp.dev/uri"
)

// pathOf ignores the host, which for a remote workspace is this machine.
func pathOf(location uri.URI) string { return location.Path() }

func clean(path string) string { return filepath.Clean(path) }

func sameSpelling(a, b string) bool { return a == b }
