package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/lazy"
)

// Listed is a rule or a standing setting, as a person reads it.
type Listed struct {
	ID        string // the same for as long as the rule and its file are
	Text      string // English, with invisible characters spelled out
	File      string
	Removable bool // it is an "always" answer
}

// An entry is one rule or setting of a file.
type entry struct {
	key    string // says all that it does, and depends on nothing else
	text   string
	answer bool // it could have been stored by "always"
}

// IDOf returns the id of a rule, given where it is kept and what it says.
func IDOf(place, key string) string {
	return fmt.Sprintf("r%.4x", sha256.Sum256([]byte(place+"\x00"+key)))
}

// List returns what counts in the workspace, file by file. With an error, it lacks the files that cannot be read.
func (p Policy) List() (list []Listed, err error) {
	files, err := p.files(p.Workspace)
	listed := map[string]bool{}
	for _, file := range files {
		for _, e := range p.entries(file.ruleSet) {
			id, text := IDOf(file.path, e.key), escape.Invisible(strings.ToUpper(e.text[:1])+e.text[1:])
			if !listed[id] {
				list = append(list, Listed{id, text, file.path, e.answer && file.path == p.workspaceFile()})
			}
			listed[id] = true
		}
	}
	return list, err
}

func (p Policy) entries(s ruleSet) (entries []entry) {
	plain := func(text string, answer bool) { entries = append(entries, entry{text, text, answer}) }
	for _, installer := range s.Installers {
		plain(installer.word(), true)
	}
	for _, r := range s.Rules {
		entries = append(entries, entry{fmt.Sprintf("%#v", r), p.word(r), r.Decision.Decision == Allow})
	}
	if s.Sandbox.Network {
		plain("let every command use the network", false)
	}
	for _, field := range s.Sandbox.Write {
		plain("let every command write to "+field.path, false)
	}
	for _, field := range s.Sandbox.Hide {
		plain("hide "+field.pattern, false)
	}
	return entries
}

func (i installerGrant) word() string {
	return "let " + i.Name.name + " use the network to fetch packages"
}

func (p Policy) word(r rule) string {
	command := "`" + quote(r.Command.words) + "`"
	if r.Decision.Decision != Allow {
		verb := map[Decision]string{Ask: "ask before ", Deny: "deny "}[r.Decision.Decision]
		return strings.TrimSuffix(fmt.Sprintf("%s%s: %.500s", verb, command, strings.TrimSpace(r.Reason)), ": ")
	}
	subject, verb := command+", with any arguments,", "run"
	if r.Exact {
		subject = "exactly " + command
	}
	var grants []Need
	for _, grant := range r.Grant {
		grants = append(grants, grant.Need)
	}
	if len(grants) > 0 {
		verb = p.Describe(grants)
	}
	return "let " + subject + " " + verb
}

var (
	tableHeader = lazy.Regexp(`(?m)^[ \t]*\[`)
	lastRemarks = lazy.Regexp(`(?m)^[ \t]*#.*\n(\s*#.*\n|\s*\n)*\z`)
)

// Remove takes an "always" answer out of its file, and leaves the rest as it is written.
func (p Policy) Remove(answer Listed) error {
	id, path := answer.ID, answer.File
	return atomicfile.Update(path, func(old []byte) ([]byte, error) {
		text, err := decode(old)
		if err != nil {
			return nil, err
		}
		whole, kept := text, text
		for _, header := range slices.Backward(tableHeader().FindAllStringIndex(text, -1)) {
			table := text[header[0]:]
			text = text[:header[0]]
			set, _ := parseRules([]byte(table)) // a piece that is no table has no entries
			if entries := p.entries(set); len(entries) == 1 && IDOf(path, entries[0].key) == id {
				kept = text + lastRemarks().FindString(table) + kept[len(text)+len(table):]
			}
		}
		if _, err := parseRules([]byte(kept)); err != nil || kept == whole {
			return nil, fmt.Errorf("it is not a table of its own, so edit %s", path)
		}
		return []byte(kept), nil
	})
}
