package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// The layers. A sandbox needs landlock, mounts or seatbelt; seccomp adds to the first two.
const (
	layerLandlock = "landlock"
	layerSeccomp  = "seccomp"
	layerMounts   = "mounts"
	layerSeatbelt = "seatbelt"
)

// offVariable lists layers not to use, with commas between them, or is "all".
const offVariable = "CHIPD_SANDBOX_OFF"

// tested remembers whether each of the candidates passed its self-test.
var tested = struct {
	sync.Mutex
	passed map[int]bool
}{passed: map[int]bool{}}

// Layers is LayersFor no further environment.
func Layers() []string { return LayersFor(nil) }

// LayersFor returns the best set of layers that passes a self-test on this machine, and
// that both a client's environment and this process's leave on, or none if there is
// no sandbox. The first call blocks for the test, which starts a few processes.
func LayersFor(env []string) []string {
	named := os.Getenv(offVariable) + "," + variable(env, offVariable)
	off := strings.FieldsFunc(strings.ToLower(named), func(r rune) bool { return r == ',' || r == ' ' })
	tested.Lock()
	defer tested.Unlock()
	for i, layers := range candidates {
		if slices.ContainsFunc(off, func(name string) bool { return name == "all" || slices.Contains(layers, name) }) {
			continue
		}
		if _, known := tested.passed[i]; !known {
			tested.passed[i] = selfTest(layers) == nil
		}
		if tested.passed[i] {
			return slices.Clone(layers)
		}
	}
	return nil
}

// Diagnose says why this process does not have all of its system's layers,
// which it tests anew. It returns nil if it has them.
func Diagnose() error {
	if off := os.Getenv(offVariable); off != "" {
		return fmt.Errorf("%s is set to %s", offVariable, off)
	}
	return selfTest(candidates[0])
}

func variable(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
