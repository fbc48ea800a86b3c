package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

// maxAlwaysRules keeps what one answer stores short enough to read.
const maxAlwaysRules = 4

// Always is what the answer "always allow" would store.
type Always struct {
	path  string
	rules ruleSet
	toml  []byte
}

// always returns the narrowest rules with which the plan would not ask, or nil if there are none.
func (p plan) always(stored ruleSet, missing []Need) *Always {
	var added ruleSet
	for _, step := range p.steps {
		grants := p.grantsOf(stored.with(added), step)
		lacking := slices.DeleteFunc(slices.Clone(missing), func(n Need) bool { return includes(grants, n) || p.hasNoUseFor(step, n) })
		installer := p.installerOf(step)
		switch {
		case len(lacking) == 0 && (p.policy.Sandbox || p.allows(stored.with(added), step)):
		case installer != "" && slices.Equal(lacking, []Need{Network}):
			added.Installers = append(added.Installers, installerGrant{installerField{installer}})
		default:
			added.Rules = append(added.Rules, ruleFor(step.Call, lacking))
		}
		if len(added.Rules) > maxAlwaysRules {
			return nil
		}
	}
	if len(added.Rules)+len(added.Installers) == 0 && len(p.steps) > 0 { // no step seems to have a use for what is missing
		added.Rules = []rule{ruleFor(p.steps[0].Call, missing)}
	}
	return p.offer(stored, added, missing)
}

// offer returns nil unless the added rules, as they would be read back, spare the question.
func (p plan) offer(stored, added ruleSet, missing []Need) *Always {
	text, err := toml.Marshal(added)
	if err != nil {
		return nil
	}
	added, err = parseRules(text)
	if err != nil {
		return nil
	}
	all := stored.with(added)
	granted := p.granted(all)
	stillAsks := slices.ContainsFunc(missing, func(n Need) bool { return !includes(granted, n) }) || !p.policy.Sandbox && !p.allowed(all)
	if stillAsks || p.policy.Folder == "" {
		return nil
	}
	return &Always{path: p.policy.workspaceFile(), rules: added, toml: text}
}

func (s ruleSet) with(more ruleSet) ruleSet {
	return ruleSet{slices.Concat(s.Rules, more.Rules), slices.Concat(s.Installers, more.Installers)}
}

// subcommandDepth is how many words say what these programs do.
var subcommandDepth = map[string]int{"git": 2, "go": 2, "cargo": 2, "make": 2, "npm": 2, "pnpm": 2, "yarn": 2, "pip": 2, "gh": 3}

var plainWord = regexp.MustCompile(`^\w[\w:.-]*$`)

// ruleFor allows a subcommand with any arguments, and any other call only as it is.
func ruleFor(call script.Call, grants []Need) rule {
	r := rule{Command: commandField{call.Texts()}, Exact: true, Decision: decisionField{Allow}}
	for _, grant := range grants {
		r.Grant = append(r.Grant, grantField{grant})
	}
	depth := subcommandDepth[call[0].Text]
	if depth > 0 && len(call) > 1 && call[1].Text == "run" {
		depth++
	}
	if depth == 0 || len(call) < depth || slices.Contains(grants, Unsandboxed) {
		return r
	}
	wider := r
	wider.Command.words, wider.Exact = r.Command.words[:depth], false
	if wider.covers(call) && !slices.ContainsFunc(wider.Command.words, func(w string) bool { return !plainWord.MatchString(w) }) {
		return wider
	}
	return r
}

// Text words the rules for the person who is asked. It is "" for a nil Always.
func (a *Always) Text() string {
	if a == nil {
		return ""
	}
	var phrases []string
	for _, installer := range a.rules.Installers {
		phrases = append(phrases, installer.Name.name+" use the network to fetch packages")
	}
	for _, r := range a.rules.Rules {
		var grants []Need
		for _, grant := range r.Grant {
			grants = append(grants, grant.Need)
		}
		subject, verb := "`"+quote(r.Command.words)+"`, with any arguments,", "run"
		if r.Exact {
			subject = "exactly `" + quote(r.Command.words) + "`"
		}
		if len(grants) > 0 {
			verb = Describe(grants)
		}
		phrases = append(phrases, subject+" "+verb)
	}
	return SpellOut("In this workspace, let " + strings.Join(phrases, ", and let "))
}

// Store adds the rules to the policy's workspaceFile. If it fails, the file is as it was.
func (a *Always) Store() error {
	return atomicfile.Update(a.path, func(old []byte) ([]byte, error) { return slices.Concat(old, []byte("\n"), a.toml), nil })
}
