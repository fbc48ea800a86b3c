package policy

import (
	"slices"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// A plan is a command that was understood in full, so that rules may permit it.
type plan struct {
	policy  Policy
	needs   []Need
	steps   []script.Step
	carries bool // it inherits variables that could change what runs
}

// allowed is true if each step only reads, or has a rule.
func (p plan) allowed(rules ruleSet) bool {
	return !slices.ContainsFunc(p.steps, func(step script.Step) bool { return !p.allows(rules, step) })
}

func (p plan) allows(rules ruleSet, step script.Step) bool {
	return p.policy.onlyReads(step) || slices.ContainsFunc(rules.Rules, func(r rule) bool { return r.covers(step.Call) })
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
			need, err := p.policy.resolveGrant(grant.Need)
			if err == nil && (need != Unsandboxed || !p.carries) {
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

func (p plan) hasNoUseFor(step script.Step, need Need) bool {
	return p.policy.onlyReads(step) || need == Network && p.policy.Sandbox && staysOffline(step)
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
