// Package policy decides whether a model's command runs, asks or is refused,
// and what the sandbox grants it. It runs nothing. docs/guard.md has the rules.
package policy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// Decision is what becomes of a command.
type Decision string

// The decisions.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Policy says where the rules of a workspace are. Its paths are absolute.
type Policy struct {
	Workspace string
	Home      string
	Folder    string // of the user's rules; see Folder
	Sandbox   bool   // this machine has one
}

// For returns the policy of a workspace, for the user whose environment this is.
func For(workspace string, getenv func(string) string, sandbox bool) Policy {
	return Policy{Workspace: workspace, Home: homeOf(getenv), Folder: Folder(getenv), Sandbox: sandbox}
}

// Request is a command that is about to run.
type Request struct {
	Command string
	Dir     string // absolute
	Shell   string
	Needs   []Need   // from ParseNeeds
	Carried []string // the names of the variables that earlier commands have changed
	// Functions are the definitions, by name, of the shell functions that earlier commands have left.
	Functions map[string]string
}

// Verdict is the answer to a Request. Its texts are English, with invisible characters spelled out.
type Verdict struct {
	Decision  Decision
	Reason    string
	Sandboxed bool
	Needs     []Need  // all that the command has if it runs
	Always    *Always // nil unless stored rules could spare the question
}

// Check judges a request by the rule files as they are now.
func (p Policy) Check(r Request) Verdict {
	rules, err := p.load()
	r.Carried = slices.DeleteFunc(slices.Clone(r.Carried), script.HarmlessVariable)
	v := p.judgeWithFunctions(r, rules, err)
	v.Reason = SpellOut(v.Reason)
	v.Sandboxed = p.Sandbox && !slices.Contains(v.Needs, Unsandboxed)
	return v
}

func (p Policy) workspace() script.Workspace {
	return script.Workspace{Root: p.Workspace, Home: p.Home}
}

func (p Policy) judge(r Request, rules ruleSet, broken error) Verdict {
	calls, unread := script.Calls(r.Command, r.Dir)
	if reason := rules.restricts(calls, Deny, script.Yes); reason != "" {
		return Verdict{Decision: Deny, Reason: reason}
	}
	if p.Sandbox && slices.ContainsFunc(calls, installs) {
		r.Needs = union(r.Needs, []Need{Network})
	}
	r.Needs = union(r.Needs, p.checkoutNeeds(calls))
	v := p.permit(r, rules)
	if broken != nil {
		return Verdict{Decision: Ask, Needs: v.Needs, Reason: "Every command asks until the rules are corrected: " + broken.Error()}
	}
	reason := cmp.Or(rules.restricts(calls, Ask, script.Yes), p.destroys(calls), rules.restricts(calls, Deny, script.Maybe), rules.restricts(calls, Ask, script.Maybe))
	if unread != nil {
		reason = cmp.Or(reason, "The command could not be checked: "+unread.Error())
	}
	if reason == "" {
		return v
	}
	if inherited := p.inheritance(r); inherited != nil {
		reason = strings.TrimSuffix(reason, ".") + "; it " + inherited.Error()
	}
	return Verdict{Decision: Ask, Reason: reason, Needs: v.Needs}
}

// inheritance names the carried variables that could change what runs outside the sandbox, if there are any.
func (p Policy) inheritance(r Request) error {
	if len(r.Carried) == 0 || p.Sandbox && !slices.Contains(r.Needs, Unsandboxed) {
		return nil
	}
	return fmt.Errorf("inherits %.500s from earlier commands", strings.Join(slices.Sorted(slices.Values(r.Carried)), ", "))
}

// restricts gives the reason of the first rule with that decision which a call matches, or "".
func (s ruleSet) restricts(calls []script.Sighting, decision Decision, certainty script.Certainty) string {
	for _, r := range s.Rules {
		matches := func(c script.Sighting) bool { return c.Match(r.Command.words...) == certainty }
		if r.Decision.Decision != decision || !slices.ContainsFunc(calls, matches) {
			continue
		}
		name := "`" + quote(r.Command.words) + "`"
		switch {
		case certainty == script.Maybe:
			return "Part of the command is only known when it runs, and could be " + name
		case strings.TrimSpace(r.Reason) != "":
			return fmt.Sprintf("%.500s", strings.TrimSpace(r.Reason))
		case decision == Deny:
			return "A rule denies " + name
		default:
			return "A rule asks before " + name
		}
	}
	return ""
}

// permit judges a command that no rule restricts.
func (p Policy) permit(r Request, rules ruleSet) Verdict {
	plan, opaque := p.plan(r)
	granted := plan.granted(rules)
	missing := stillToGrant(r.Needs, granted)
	v := Verdict{Decision: Ask, Needs: union(missing, granted)}
	switch {
	case len(missing) > 0:
		v.Reason = "It needs to " + Describe(missing)
	case p.Sandbox && len(granted) > 0:
		v.Decision, v.Reason = Allow, "A rule lets it "+Describe(granted)
	case p.Sandbox:
		v.Decision, v.Reason = Allow, "It runs in the sandbox, and no rule asks"
	case opaque == nil && plan.allowed(rules):
		v.Decision, v.Reason = Allow, "It only reads, or rules allow it"
	default:
		v.Reason = "There is no sandbox here, and no rule allows it"
	}
	switch {
	case v.Decision == Allow:
	case opaque != nil:
		v.Reason += "; no rule can cover a command that " + opaque.Error()
	default:
		v.Always = plan.always(rules, missing)
	}
	return v
}

// plan returns the steps that rules can permit. With an error it has none.
func (p Policy) plan(r Request) (plan, error) {
	empty := plan{policy: p, needs: r.Needs}
	if filepath.Base(r.Shell) != "bash" {
		return empty, fmt.Errorf("runs in %s, not bash", filepath.Base(r.Shell))
	}
	if err := p.inheritance(r); err != nil {
		return empty, err
	}
	steps, err := script.Steps(r.Command, r.Dir, p.workspace())
	if err != nil {
		return empty, err
	}
	return plan{policy: p, needs: r.Needs, steps: steps, carries: len(r.Carried) > 0}, nil
}
