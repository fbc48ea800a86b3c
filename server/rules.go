package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/policy"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// A listedRule is a rule with the means to take it back.
type listedRule struct {
	wire.Rule
	remove func() error
}

// rules returns what holds in each workspace that the client sees, its own first.
// With an error, the list lacks a file that cannot be read.
func (c *session) rules() (rules []listedRule, unread error) {
	own, listed := c.settings.environment().with(c.settings.env), map[string]bool{}
	for _, w := range c.view.workspaces() {
		p := policy.For(w.folder, own.get, true)
		if w == c.view.home {
			p.Folders = c.folders()
		}
		inFiles, err := p.List()
		unread = cmp.Or(unread, err)
		for _, r := range inFiles {
			if !listed[r.ID] {
				rule := wire.Rule{ID: r.ID, Text: r.Text, File: r.File, Removable: r.Removable}
				rules = append(rules, listedRule{rule, func() error { return p.Remove(r) }})
			}
			listed[r.ID] = true
		}
		for _, id := range slices.Sorted(slices.Values(w.ChatIDs())) {
			rules = append(rules, c.grantsOf(chatRef{w, id}, p)...)
		}
	}
	return rules, unread
}

func (c *session) grantsOf(chat chatRef, p policy.Policy) (rules []listedRule) {
	for _, grant := range chat.Grants(chat.id) {
		name, _ := c.view.name(chat)
		title, _ := chat.ChatTitle(chat.id)
		text := fmt.Sprintf("Let every command %s, in the chat %.80q", p.Describe([]policy.Need{policy.Need(grant)}), cmp.Or(title, name))
		rule := wire.Rule{ID: policy.IDOf(chat.folder+"\x00"+chat.id, grant), Text: escape.Invisible(text), Removable: true, ChatID: name}
		rules = append(rules, listedRule{rule, func() error {
			chat.Revoke(chat.id, grant)
			return nil
		}})
	}
	return rules
}

func (c *session) listRules(context.Context, struct{}) (any, error) {
	rules, err := c.rules()
	list := wire.RuleList{Rules: make([]wire.Rule, len(rules))}
	for i, r := range rules {
		list.Rules[i] = r.Rule
	}
	if err != nil {
		list.Error = escape.Invisible(err.Error())
	}
	return list, nil
}

func (c *session) removeRule(_ context.Context, p wire.RuleParams) (any, error) {
	rules, _ := c.rules() // another file's mistake does not matter
	i := slices.IndexFunc(rules, func(r listedRule) bool { return r.ID == p.ID })
	switch {
	case i < 0:
		return nil, rpc.Invalid("no rule has the id %.80q", p.ID)
	case !rules[i].Removable:
		return nil, rpc.Invalid(`rule %s is no "always" answer; to remove it, edit %s`, p.ID, rules[i].File)
	}
	if err := rules[i].remove(); err != nil {
		return nil, fmt.Errorf("%w: rule %s cannot be removed: %w", tasks.ErrLaunch, p.ID, err)
	}
	return nil, nil
}
