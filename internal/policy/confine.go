package policy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/sandbox"
)

// Confine is Check for a command that is to run, and also returns its sandbox. That
// is nil if it has none, or is denied. The base has the user's environment and chipd's
// own folders. Confine fails for a command that could not run if it were approved.
func (p Policy) Confine(r Request, base sandbox.Request) (Verdict, *sandbox.Profile, error) {
	h := p.open(r)
	profile, unusable := h.profile(base, nil)
	h.Sandbox = p.Sandbox && unusable == nil
	if h.Sandbox {
		h.limits = profile
	} else if p.Sandbox && len(h.workspace.Hidden) > 0 && h.broken == nil {
		// Else a repository's file could take the sandbox from the commands that rules allow.
		h.broken = errors.New("there is no sandbox that hides what they name")
	}
	v := h.verdict()
	switch {
	case v.Decision != Deny && p.Sandbox && unusable != nil:
		v.Reason += escape.Invisible(" (" + unusable.Error() + ")")
		return v, nil, nil
	case v.Decision == Deny || !v.Sandboxed:
		return v, nil, nil
	case len(v.Needs) == 0:
		return v, profile, nil
	default:
		profile, err := h.profile(base, v.Needs)
		return v, profile, err
	}
}

// Reconsider returns the sandbox for a command that a person has approved with
// that verdict, by the rule files as they are by now. It fails if they deny it.
func (p Policy) Reconsider(r Request, base sandbox.Request, approved Verdict) (*sandbox.Profile, error) {
	h := p.open(r)
	if v := h.verdict(); v.Decision == Deny {
		return nil, Denial(v.Reason)
	}
	if !approved.Sandboxed {
		return nil, nil
	}
	return h.profile(base, approved.Needs)
}

// Denial words a rule's reason for the model.
func Denial(reason string) error {
	return fmt.Errorf("a rule denies this command, so do not try it in another way: %s", reason)
}

func (h hearing) profile(request sandbox.Request, needs []Need) (*sandbox.Profile, error) {
	request.Workspace, request.Folders, request.Hide = h.Workspace, h.Folders, h.workspace.Hidden
	if h.rulesFolder != "" {
		request.Private = append(slices.Clip(request.Private), h.rulesFolder)
	}
	for _, need := range union(h.given, needs) {
		switch {
		case need.hasMoved():
			return nil, fmt.Errorf("%s has become a link, so it is no longer what was granted", need.Path())
		case need.Path() != "":
			request.Write = append(request.Write, need.Path())
		case need == Network:
			request.Network = true
		}
	}
	return sandbox.NewProfile(request)
}
