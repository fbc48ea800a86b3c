package policy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

const maxFileBytes = 1 << 20

// Folder returns where the user's rules are kept, given their environment; "" if they have no home.
func Folder(getenv func(string) string) string {
	if config := getenv("XDG_CONFIG_HOME"); filepath.IsAbs(config) {
		return filepath.Join(config, "chipd")
	}
	if home := homeOf(getenv); filepath.IsAbs(home) {
		return filepath.Join(home, ".config", "chipd")
	}
	return ""
}

// homeOf also knows the name that Windows has for it.
func homeOf(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }

// UserFile holds the user's rules for all workspaces.
func (p Policy) UserFile() string { return filepath.Join(p.Folder, "policy.toml") }

// workspaceFile holds the user's rules for this workspace, such as their "always" answers.
func (p Policy) workspaceFile() string {
	root := paths.Resolve(p.Workspace)
	hash := sha256.Sum256([]byte(root))
	return filepath.Join(p.Folder, "workspaces", fmt.Sprintf("%.40s-%x.toml", filepath.Base(root), hash[:8]))
}

// ruleSet is the content of rule files. Its fields have types of their own so
// that the decoder checks them, and gives the line of a wrong one.
type ruleSet struct {
	Rules      []rule           `toml:"rule,omitempty"`
	Installers []installerGrant `toml:"installer,omitempty"`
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
	if spelled := SpellOut(string(text)); spelled != string(text) {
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
	if path := f.Path(); path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path+"/", "~/") {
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

// load reads all rule files. With an error, it returns the rules of the others.
func (p Policy) load() (all ruleSet, err error) {
	read := func(path string) {
		set, failure := readRules(path)
		all, err = all.with(set), errors.Join(err, failure)
	}
	// The workspace may be a part of a repository. What these files permit does not count.
	for dir := p.Workspace; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		read(filepath.Join(dir, ".chipd", "policy.toml"))
	}
	all = ruleSet{Rules: slices.DeleteFunc(all.Rules, func(r rule) bool { return r.Decision.Decision == Allow })}
	if p.Folder != "" {
		read(p.UserFile())
		read(p.workspaceFile())
	}
	return all, err
}

// readRules takes a missing file for an empty one.
func readRules(path string) (ruleSet, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return ruleSet{}, nil
	case err != nil:
		return ruleSet{}, err
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return ruleSet{}, fmt.Errorf("%s is not a file of at most %d bytes", path, maxFileBytes)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return ruleSet{}, err
	}
	set, err := parseRules(data)
	if err != nil {
		return ruleSet{}, fmt.Errorf("%s, %w", path, err)
	}
	return set, nil
}

func parseRules(data []byte) (ruleSet, error) {
	text, err := unicode.UTF8BOM.NewDecoder().String(string(data))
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
		return fmt.Errorf("line %d: unknown key %.80q; a [[rule]] has command, decision, reason, grant and exact", line, strings.Join(first.Key(), "."))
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

var ruleHeader = regexp.MustCompile(`(?im)^[ \t]*\[\[\s*"?rule"?\s*\]\]`)

// lineOfRule is 1 for a rule that has no header.
func lineOfRule(text string, index int) int {
	headers := ruleHeader.FindAllStringIndex(text, index+1)
	if len(headers) <= index {
		return 1
	}
	return strings.Count(text[:headers[index][0]], "\n") + 1
}
