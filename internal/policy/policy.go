// Package policy decides whether a model's command runs, asks or is refused,
// and what the sandbox grants it. docs/guard.md has the rules.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/git"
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
	Folders   []string // the workspace's further ones
	Home      string
	Sandbox   bool // this machine has one

	rulesFolder string              // the user's; see Folder
	getenv      func(string) string // the user's own
	hides       []string            // known once the rules are loaded
}

// For returns the policy of a workspace, for the user whose environment this is.
func For(workspace string, getenv func(string) string, sandbox bool) Policy {
	return Policy{Workspace: workspace, Home: homeOf(getenv), Sandbox: sandbox, rulesFolder: Folder(getenv), getenv: getenv}
}

func (p Policy) folders() []string { return append([]string{p.Workspace}, p.Folders...) }

// Request is a command that is about to run.
type Request struct {
	Command string
	Dir     string // absolute
	Shell   string
	Getenv  func(string) string // of the command; nil for the user's own
	Needs   []Need              // from ParseNeeds
	Kept    []Need              // what the person has granted to the whole chat
	Carried []string            // the names of the variables that earlier commands have changed
	// Functions are the definitions, by name, of the shell functions that earlier commands have left.
	Functions map[string]string
	// Restriction is a reason to ask whatever the rules allow. With MayRead, it spares a command that only reads.
	Restriction string
	MayRead     bool
}

// Verdict is the answer to a Request. Its texts are English, with invisible characters spelled out.
type Verdict struct {
	Decision  Decision
	Reason    string
	Sandboxed bool
	Needs     []Need  // what the command has if it runs, beyond what all of its chat have
	Keepable  []Need  // those of the needs that a person may grant to the whole chat
	Rule      string  // words the rule that spares the question, if one does
	Always    *Always // nil unless stored rules could spare the question
}

// asking returns a question for the same needs, which no rule can spare.
func (v Verdict) asking(reason string) Verdict {
	return Verdict{Decision: Ask, Reason: reason, Needs: v.Needs, Keepable: v.Keepable}
}

// Check judges a request by the rule files as they are now. Unlike Confine, it
// does not work out what Git would need of the sandbox.
func (p Policy) Check(r Request) Verdict { return p.open(r).verdict() }

// A hearing is a request with all that is needed to judge it.
type hearing struct {
	Policy
	Request
	rules     ruleSet
	broken    error  // why the rules are incomplete
	given     []Need // by the standing settings, or to the chat
	workspace script.Workspace
	limits    git.Sandbox // what the sandbox allows with what is given; nil if that is not known
}

func (p Policy) open(r Request) hearing {
	h := hearing{Policy: p, Request: r, workspace: script.Workspace{Home: p.Home}}
	if h.Getenv == nil {
		h.Getenv = p.getenv
	}
	h.Carried = slices.DeleteFunc(slices.Clone(r.Carried), script.HarmlessVariable)
	h.rules, h.broken = p.load(r.Dir)
	for _, folder := range p.folders() {
		h.workspace.Folders = append(h.workspace.Folders, paths.Resolve(folder))
	}
	h.hides = h.hidden()
	h.workspace.Hidden = h.hides
	h.given = union(h.standing(), slices.DeleteFunc(slices.Clone(r.Kept), Need.hasMoved))
	return h
}

func (h hearing) verdict() Verdict {
	v := h.judgeWithFunctions()
	v.Reason, v.Rule = escape.Invisible(v.Reason), escape.Invisible(v.Rule)
	v.Sandboxed = h.Sandbox && !slices.Contains(v.Needs, Unsandboxed)
	return v
}

func (h hearing) judge() Verdict {
	calls, unread := script.Calls(h.Command)
	if reason := h.rules.restricts(calls, Deny, script.Yes); reason != "" {
		return Verdict{Decision: Deny, Reason: reason}
	}
	if h.Sandbox && (slices.ContainsFunc(calls, installs) || slices.ContainsFunc(calls, h.downloadsTool)) {
		h.Needs = union(h.Needs, []Need{Network})
	}
	var foreseen outlook
	if unread == nil {
		foreseen, unread = h.foresee(calls)
	}
	h.Needs = union(h.Needs, foreseen.needs)
	v := h.permit(foreseen)
	if h.broken != nil {
		return v.asking("Every command asks until the rules are corrected: " + h.broken.Error())
	}
	reason := cmp.Or(h.restriction(), h.rules.restricts(calls, Ask, script.Yes), foreseen.loss)
	if unread != nil { // what was not read could match any rule, so naming one would mislead
		reason = cmp.Or(reason, "The command could not be checked: "+unread.Error())
	}
	reason = cmp.Or(reason, h.rules.restricts(calls, Deny, script.Maybe), h.rules.restricts(calls, Ask, script.Maybe))
	if reason == "" {
		return v
	}
	if inherited := h.inheritance(); inherited != nil {
		reason = withClause(reason, "it "+inherited.Error())
	}
	if slices.ContainsFunc(v.Needs, func(need Need) bool { return need.Path() != "" }) {
		reason = withClause(reason, "it may "+h.Describe(v.Needs))
	}
	return v.asking(reason)
}

// withClause goes on with a reason, which its rule may have ended with a full stop.
func withClause(reason, clause string) string { return strings.TrimSuffix(reason, ".") + "; " + clause }

// restriction returns the request's, if that holds for its command.
func (h hearing) restriction() string {
	if h.MayRead && len(h.Carried) == 0 {
		if plan, opaque := h.plan(); opaque == nil && plan.allowed(ruleSet{}) {
			return ""
		}
	}
	return h.Restriction
}

// inheritance names the carried variables that could change what runs outside the sandbox, if there are any.
func (h hearing) inheritance() error {
	if len(h.Carried) == 0 || h.Sandbox && !slices.Contains(h.Needs, Unsandboxed) {
		return nil
	}
	return fmt.Errorf("inherits %.500s from earlier commands", strings.Join(slices.Sorted(slices.Values(h.Carried)), ", "))
}

// restricts gives the reason of the first rule with that decision which a call matches, or "".
func (s ruleSet) restricts(calls []script.Call, decision Decision, certainty script.Certainty) string {
	for _, r := range s.Rules {
		matches := func(c script.Call) bool { return c.Match(r.Command.words...) == certainty }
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
