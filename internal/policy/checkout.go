package policy

import (
	"cmp"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/script"
	"github.com/chipd/chipd/internal/sandbox"
)

// checkoutNeeds asks for the whole checkout before Git changes its files from a
// workspace that is only a part of it. Git would otherwise move on to the other
// commit, and leave the files outside as they were.
func (p Policy) checkoutNeeds(calls []script.Sighting) (needs []Need) {
	for _, c := range calls {
		if !p.Sandbox || c.Program() != "git" || !p.changesCheckout(c) {
			continue
		}
		checkout, workspace := sandbox.Checkout(cmp.Or(c.Dir, p.Workspace), p.Home), paths.Resolve(p.Workspace)
		if checkout != workspace && paths.Inside(workspace, checkout) {
			needs = append(needs, Need(writePrefix+checkout))
		}
	}
	return needs
}

func (p Policy) changesCheckout(c script.Sighting) bool {
	switch {
	case c.Does("checkout"):
		return !c.HasOption("-b") && !p.checksOutFiles(c)
	case c.Does("switch"):
		return !c.HasOption("-c", "--create")
	case c.Does("stash"):
		return !c.Does("stash list", "stash show", "stash drop", "stash clear")
	default:
		return c.Does("pull", "merge", "rebase", "cherry-pick", "revert", "am", "bisect", "reset --hard")
	}
}
