//go:build !linux

package atomicfile

// Swap is Move; only Linux has a faster way.
func Swap(from, to string) error { return Move(from, to) }
