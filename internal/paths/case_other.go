//go:build !darwin

package paths

// asOnDisk has nothing to do: Linux heeds case, and on Windows EvalSymlinks has seen to it.
func asOnDisk(path string) string { return path }
