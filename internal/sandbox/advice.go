package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

const (
	// maxNeeds is how many needs a command can state.
	maxNeeds = 16
	// manySiblings is how many needs in one folder become one for the folder.
	manySiblings = 4
)

// advise returns the needs that the profile has, with the wanted ones. It is nil without any of those.
func (p *Profile) advise(wanted []string) (needs []string) {
	if len(wanted) == 0 {
		return nil
	}
	if p.network {
		needs = append(needs, Network)
	}
	for _, path := range p.granted {
		needs = append(needs, Write+":"+path)
	}
	siblings := map[string]int{}
	for _, need := range wanted {
		siblings[p.widened(need)]++
	}
	for _, need := range wanted {
		if siblings[p.widened(need)] >= manySiblings {
			need = p.widened(need)
		}
		if len(needs) < maxNeeds && !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	return needs
}

// widened returns the need for the folder around that of a need, if that would do instead.
func (p *Profile) widened(need string) string {
	path, isWrite := strings.CutPrefix(need, Write+":")
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	isSocket := err == nil && info.Mode().Type() == fs.ModeSocket
	if !isWrite || isSocket || !p.canGrant(filepath.Dir(path)) || paths.InsideAny(path, slices.Concat(p.hidden, p.settings, p.guarded)) {
		return need
	}
	return Write + ":" + filepath.Dir(path)
}

// canGrant is false for the root folder, which would leave little of a sandbox.
func (p *Profile) canGrant(path string) bool {
	return path != filepath.Dir(path) && (p.subtracts() || !holdsAny(path, p.private))
}
