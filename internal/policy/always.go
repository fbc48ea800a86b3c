package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

// maxAlwaysRules keeps what one answer stores short enough to read.
const maxAlwaysRules = 4

// Always is what the answer "always allow" would store.
type Always struct {
	path  string
	text  string
	rules []rule
	toml  []byte
}

// always returns the narrowest rules with which the plan would not ask, or nil if there are none.
func (p plan) always(missing []Need) *Always {
	var added ruleSet
	all, user := p.rules, -1 // the last step that does more than read or stage
	for i, step := range p.steps {
		grants := p.grantsOf(all, step)
		lacking := slices.DeleteFunc(slices.Clone(missing), func(n Need) bool { return includes(grants, n) || p.hasNoUseFor(step, n) })
		harmless := p.onlyReads(step) || p.stages(step)
		if !harmless || user < 0 {
			user = i
		}
		installer := p.installerOf(step)
		switch {
		case len(lacking) == 0 && (p.Sandbox || harmless || all.cover(step)):
			continue
		case installer != "" && slices.Equal(lacking, []Need{Network}):
			added.Installers = append(added.Installers, installerGrant{installerField{installer}})
		default:
			added.Rules = append(added.Rules, ruleFor(step.Call, lacking))
		}
		if len(added.Rules) > maxAlwaysRules {
			return nil
		}
		all = p.rules.with(added)
	}
	if len(added.Rules)+len(added.Installers) == 0 && user >= 0 { // no step seems to have a use for what is missing
		added.Rules = []rule{ruleFor(p.steps[user].Call, missing)}
	}
	return p.offer(added, missing)
}

// offer returns nil unless the added rules, as they would be read back, spare the question.
func (p plan) offer(added ruleSet, missing []Need) *Always {
	text, err := toml.Marshal(added)
	if err != nil {
		return nil
	}
	added, err = parseRules(text)
	if err != nil {
		return nil
	}
	all := p.rules.with(added)
	granted := p.granted(all)
	stillAsks := slices.ContainsFunc(missing, func(n Need) bool { return !includes(granted, n) }) || !p.Sandbox && !p.allowed(all)
	if stillAsks || p.rulesFolder == "" {
		return nil
	}
	var phrases []string
	for _, entry := range p.entries(added) {
		phrases = append(phrases, entry.text)
	}
	return &Always{path: p.workspaceFile(), text: escape.Invisible("In this workspace, " + strings.Join(phrases, ", and ")), rules: added.Rules, toml: text}
}

// subcommandDepth is how many words say what these programs do.
var subcommandDepth = map[string]int{"git": 2, "go": 2, "cargo": 2, "make": 2, "npm": 2, "pnpm": 2, "yarn": 2, "pip": 2, "gh": 3}

var plainWord = lazy.Regexp(`^\w[\w:.-]*$`)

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
	if wider.covers(call) && !slices.ContainsFunc(wider.Command.words, func(w string) bool { return !plainWord().MatchString(w) }) {
		return wider
	}
	return r
}

// Text words the rules for the person who is asked. It is "" for a nil Always.
func (a *Always) Text() string {
	if a == nil {
		return ""
	}
	return a.text
}

// Commands returns what of the command the rules would keep.
func (a *Always) Commands() (texts []string) {
	for _, r := range a.rules {
		texts = append(texts, quote(r.Command.words))
	}
	return texts
}

// Store adds the rules to the policy's workspaceFile. If it fails, the file is as it was.
func (a *Always) Store() error {
	return atomicfile.Update(a.path, func(old []byte) ([]byte, error) {
		text, err := decode(old)
		if err != nil {
			return nil, err
		}
		longer := slices.Concat([]byte(text), []byte("\n"), a.toml)
		if _, err := parseRules(longer); err != nil {
			return nil, fmt.Errorf("%s cannot take another table: %w", a.path, err)
		}
		return longer, nil
	})
}
