package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

// ruleSet is the content of rule files. Its fields have types of their own so
// that the decoder checks them, and gives the line of a wrong one.
type ruleSet struct {
	Rules      []rule           `toml:"rule,omitempty"`
	Installers []installerGrant `toml:"installer,omitempty"`
	Sandbox    settings         `toml:"sandbox,omitempty"`
}

func (s ruleSet) with(more ruleSet) ruleSet {
	return ruleSet{slices.Concat(s.Rules, more.Rules), slices.Concat(s.Installers, more.Installers), s.Sandbox.with(more.Sandbox)}
}

type rule struct {
	Command  commandField  `toml:"command"`
	Exact    bool          `toml:"exact,omitempty"` // an allow rule covers no further words
	Decision decisionField `toml:"decision"`
	Reason   string        `toml:"reason,omitempty"`
	Grant    []grantField  `toml:"grant,omitempty"`
}

// An installerGrant lets a package manager use the network.
type installerGrant struct {
	Name installerField `toml:"name"`
}

type (
	commandField   struct{ words []string }
	decisionField  struct{ Decision }
	grantField     struct{ Need }
	installerField struct{ name string }
)

func (f commandField) MarshalText() ([]byte, error)   { return []byte(quote(f.words)), nil }
func (f decisionField) MarshalText() ([]byte, error)  { return []byte(f.Decision), nil }
func (f grantField) MarshalText() ([]byte, error)     { return []byte(f.Need), nil }
func (f installerField) MarshalText() ([]byte, error) { return []byte(f.name), nil }

func (f *commandField) UnmarshalText(text []byte) (err error) {
	if spelled := escape.Invisible(string(text)); spelled != string(text) {
		return fmt.Errorf("command has an invisible character: %.200s", spelled)
	}
	f.words, err = script.Words(string(text))
	return err
}

func (f *decisionField) UnmarshalText(text []byte) error {
	f.Decision = Decision(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains([]Decision{Allow, Ask, Deny}, f.Decision) {
		return fmt.Errorf(`decision must be "allow", "ask" or "deny", not %.80q`, text)
	}
	return nil
}

func (f *grantField) UnmarshalText(text []byte) (err error) {
	f.Need, err = spellNeed(string(text))
	if f.Path() != "" && !isRooted(f.Path()) {
		return fmt.Errorf("the path of %.200q must start with / or ~/", text)
	}
	return err
}

func (f *installerField) UnmarshalText(text []byte) error {
	f.name = strings.ToLower(strings.TrimSpace(string(text)))
	if _, ok := installers[f.name]; !ok {
		return fmt.Errorf("%.80q is not a package manager that chipd knows", text)
	}
	return nil
}

// CheckRuleCommand fails for a command that a rule cannot have.
func CheckRuleCommand(command string) error { return new(commandField).UnmarshalText([]byte(command)) }

func decode(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	return text, err
}

func parseRules(data []byte) (ruleSet, error) {
	text, err := decode(data)
	if err != nil {
		return ruleSet{}, err
	}
	var set ruleSet
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&set); err != nil {
		return ruleSet{}, withLine(err, text)
	}
	for i, r := range set.Rules {
		if err := r.check(); err != nil {
			return ruleSet{}, fmt.Errorf("line %d: %w", lineOfRule(text, i), err)
		}
	}
	return set, nil
}

func (r rule) check() error {
	switch {
	case r.Command.words == nil:
		return errors.New("the rule has no command")
	case r.Decision.Decision == "":
		return errors.New("the rule has no decision")
	case r.Decision.Decision != Allow && (len(r.Grant) > 0 || r.Exact):
		return errors.New("grant and exact are for rules that allow")
	default:
		return nil
	}
}

func withLine(err error, text string) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		const known = "a [[rule]] has command, decision, reason, grant and exact, and [sandbox] has write, hide and network"
		return fmt.Errorf("line %d: unknown key %.80q; %s", line, strings.Join(first.Key(), "."), known)
	}
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := wrong.Position()
		if r := runeAt(text, line, column); r >= utf8.RuneSelf { // the library would name only its first byte
			return fmt.Errorf("line %d: unexpected character %#U; use plain quotes and blanks, and save it as UTF-8", line, r)
		}
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(wrong.Error(), "toml: "))
	}
	return err
}

// runeAt counts lines and bytes from 1. It returns 0 where there is no character.
func runeAt(text string, line, column int) rune {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) || column < 1 || column > len(lines[line-1]) {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(lines[line-1][column-1:])
	return r
}

var ruleHeader = lazy.Regexp(`(?im)^[ \t]*\[\[\s*"?rule"?\s*\]\]`)

// lineOfRule is 1 for a rule that has no header.
func lineOfRule(text string, index int) int {
	headers := ruleHeader().FindAllStringIndex(text, index+1)
	if len(headers) <= index {
		return 1
	}
	return strings.Count(text[:headers[index][0]], "\n") + 1
}

var needsNoQuotes = lazy.Regexp(`^[\w@%+:,./~-][\w@%+:,./~=-]*$`)

// quote joins words so that script.Words splits them again.
func quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !needsNoQuotes().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
