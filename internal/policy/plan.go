package policy

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// permit judges a command that no rule restricts. Git gets the need for upstreams,
// if there is one, unasked, provided that nothing else in the command could use it.
func (h hearing) permit(foreseen outlook) Verdict {
	plan, opaque := h.plan()
	granted := plan.granted(h.rules)
	free := slices.Clone(granted)
	if foreseen.upstreams != "" && plan.isOnlyGit() {
		free = append(free, foreseen.upstreams)
	}
	missing := stillToGrant(h.Needs, union(free, h.given))
	if slices.Contains(missing, Network) {
		missing = stillToGrant(union(h.Needs, foreseen.passwords), union(free, h.given))
	}
	v := Verdict{Decision: Ask, Needs: union(missing, free)}
	v.Keepable = slices.DeleteFunc(union(missing, granted), func(need Need) bool { return need == Unsandboxed })
	switch {
	case len(missing) > 0:
		v.Reason = "It needs to " + h.Describe(missing)
	case h.Sandbox && len(granted) > 0:
		v.Decision, v.Reason = Allow, "A rule lets it "+h.Describe(granted)
	case h.Sandbox:
		v.Decision, v.Reason = Allow, "It runs in the sandbox, and no rule asks"
	case opaque == nil && plan.allowed(h.rules):
		v.Decision, v.Reason = Allow, "It only reads, or rules allow it"
	default:
		v.Reason = "There is no sandbox here, and no rule allows it"
	}
	switch {
	case v.Decision == Allow && h.Sandbox && len(granted) == 0:
	case v.Decision == Allow:
		v.Rule = plan.decisiveRule()
	case opaque != nil:
		v.Reason += "; no rule can cover a command that " + opaque.Error()
	default:
		v.Always = plan.always(missing)
	}
	return v
}

// A plan is a command that was understood in full, so that rules may permit it.
type plan struct {
	hearing
	steps []script.Step
}

// plan returns the steps that rules can permit. With an error it has none.
func (h hearing) plan() (plan, error) {
	if filepath.Base(h.Shell) != "bash" {
		return plan{hearing: h}, fmt.Errorf("runs in %s, not bash", filepath.Base(h.Shell))
	}
	if err := h.inheritance(); err != nil {
		return plan{hearing: h}, err
	}
	steps, err := script.Steps(h.Command, h.Dir, h.workspace)
	if err != nil {
		return plan{hearing: h}, err
	}
	return plan{h, steps}, nil
}

// allowed is true if each step only reads or has a rule. Staging may go with one that has.
func (p plan) allowed(rules ruleSet) bool {
	ruled := slices.ContainsFunc(p.steps, rules.cover)
	return !slices.ContainsFunc(p.steps, func(step script.Step) bool {
		return !rules.cover(step) && !p.onlyReads(step) && (!ruled || !p.stages(step))
	})
}

func (s ruleSet) cover(step script.Step) bool {
	return slices.ContainsFunc(s.Rules, func(r rule) bool { return r.covers(step.Call) })
}

// decisiveRule words the first rule that lets a step do what it otherwise could not, or returns "".
func (p plan) decisiveRule() string {
	for _, step := range p.steps {
		if installer := (installerGrant{installerField{p.installerOf(step)}}); slices.Contains(p.rules.Installers, installer) {
			return installer.word()
		}
		for _, r := range p.rules.Rules {
			if (len(r.Grant) > 0 || !p.Sandbox) && r.covers(step.Call) {
				return p.word(r)
			}
		}
	}
	return ""
}

// granted returns what rules grant to the whole command. All its steps share
// one sandbox, so each must have the grant, or be unable to use it.
func (p plan) granted(rules ruleSet) []Need {
	grants := make([][]Need, len(p.steps))
	for i, step := range p.steps {
		grants[i] = p.grantsOf(rules, step)
	}
	return slices.DeleteFunc(union(grants...), func(need Need) bool {
		for i, step := range p.steps {
			if !includes(grants[i], need) && !p.hasNoUseFor(step, need) {
				return true
			}
		}
		return false
	})
}

func (p plan) grantsOf(rules ruleSet, step script.Step) (grants []Need) {
	for _, r := range rules.Rules {
		if len(r.Grant) == 0 || !r.covers(step.Call) {
			continue
		}
		for _, grant := range r.Grant {
			need, ok := p.resolveGrant(grant.Need)
			if ok && (need != Unsandboxed || len(p.Carried) == 0) {
				grants = append(grants, need)
			}
		}
	}
	name := p.installerOf(step)
	if name != "" && slices.Contains(rules.Installers, installerGrant{installerField{name}}) {
		grants = append(grants, Network)
	}
	return grants
}

// covers is true if the rule allows the call: it starts with the rule's very
// words, and the rest cannot make it run or write something else.
func (r rule) covers(call script.Call) bool {
	words := r.Command.words
	switch {
	case r.Decision.Decision != Allow || !call.StartsWith(words...):
		return false
	case changesShell(call) || call.LaunchesUnnamed(len(words)):
		return false
	case len(call) == len(words):
		return !takesCodeFromInput(call)
	default:
		return !r.Exact && !hasRiskyArguments(call, len(words))
	}
}
