//go:build !linux

package paths

// hasNoLinks cannot tell on this system.
func hasNoLinks(string) bool { return false }
