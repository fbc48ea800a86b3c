package system

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/chipd/chipd/internal/lazy"
)

// Confinement is the same for two processes only if a command would find the same
// system, and have the same rights, whichever of them started it.
func Confinement() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // machines may share a home folder
	parts := []string{string(boot), enclosingSandbox()}
	for _, kind := range []string{"mnt", "net", "pid", "user"} {
		namespace, _ := os.Readlink("/proc/self/ns/" + kind) // a sandbox that hides it differs by that
		parts = append(parts, namespace)
	}
	var root syscall.Stat_t
	_ = syscall.Stat("/", &root) // likewise
	return fmt.Sprint(parts, root.Dev, root.Ino)
}

// enclosingSandbox names the outermost process, from this one upwards, that has this one's
// restrictions. It is "" if those are only what the whole system or container has.
func enclosingSandbox() (name string) {
	own := restrictions(os.Getpid())
	if own == restrictions(1) {
		return ""
	}
	for p, err := lookUp(os.Getpid()); err == nil && restrictions(p.pid) == own; p, err = lookUp(p.parent) {
		name = p.name()
	}
	return name
}

// Landlock itself does not show, but only root can enter it without NoNewPrivs.
var restriction = lazy.Regexp(`(?m)^(NoNewPrivs|Seccomp|Seccomp_filters):\s*[1-9]\d*`)

func restrictions(pid int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // a hidden process counts as free
	return strings.Join(restriction().FindAllString(string(status), -1), " ")
}
