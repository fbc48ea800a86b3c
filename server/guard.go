package server

import (
	"fmt"
	"slices"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/policy"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/server/internal/tools"
	"github.com/chipd/chipd/tasks"
)

// guard joins the rules and the sandbox for one command of a model.
type guard struct {
	policy policy.Policy
	chat   chatRef
	own    environment     // the user's, to which no command has added
	base   sandbox.Request // what the policy does not know
}

func (c *session) newGuard(chat chatRef) guard {
	own := c.settings.environment().with(c.settings.env)
	rules := policy.For(c.settings.workspace, own.get, len(c.settings.layers) > 0)
	rules.Folders = slices.DeleteFunc(slices.Clone(c.folders()), func(folder string) bool { return folder == rules.Workspace })
	private := slices.Concat(c.server.config.Private, []string{c.server.config.StateDir})
	private = slices.DeleteFunc(private, func(folder string) bool { return folder == "" })
	return guard{rules, chat, own, sandbox.Request{Env: own.list(), Private: private}}
}

// launch takes the place of the task's Launch, and likewise leaves no task after an error.
func (g guard) launch(task *tasks.Task, spec tasks.Spec, model *tools.ModelParams) error {
	request := policy.Request{
		Command: spec.Command, Dir: spec.Dir, Shell: spec.Shell, Getenv: parseEnvironment(spec.Env).get,
		Kept: g.kept(), Carried: g.differing(spec.Carried.All.Exported()), Functions: functionsOf(spec),
		Restriction: model.Restriction.Reason, MayRead: model.Restriction.MayRead,
	}
	verdict, profile, err := g.judge(request, model.Needs)
	if err != nil {
		task.Discard()
		return err
	}
	grants := textsOf(verdict.Needs)
	for i := range grants {
		grants[i] = escape.Invisible(grants[i])
	}
	task.Confine(profile, grants, tasks.Mask(spec.Env, verdict.Rule))
	if verdict.Decision == policy.Allow {
		return task.Launch(spec.Shell, spec.Env)
	}
	approval := tasks.Approval{
		Command: escape.Invisible(spec.Command), Reason: verdict.Reason, Needs: grants, Keepable: textsOf(verdict.Keepable),
		Reconsider: func() (*sandbox.Profile, error) {
			request := request
			request.Kept = g.kept()
			return g.policy.Reconsider(request, g.base, verdict)
		},
	}
	switch rule := verdict.Always; {
	case rule == nil:
	case slices.ContainsFunc(rule.Commands(), func(text string) bool { return tasks.Mask(spec.Env, text) != text }):
		approval.Reason += `; it holds a secret, so "always" cannot store it`
	default:
		approval.Always, approval.Remember = rule.Text(), rule.Store
	}
	return task.AskToLaunch(spec.Shell, spec.Env, approval)
}

// judge fails for a command that is denied, or could not run if it were approved.
// The profile is nil for one that has no sandbox.
func (g guard) judge(request policy.Request, needs []string) (verdict policy.Verdict, profile *sandbox.Profile, err error) {
	if !canEnter(request.Dir) {
		return verdict, nil, fmt.Errorf("%w: there is no directory %s", tasks.ErrLaunch, request.Dir)
	}
	request.Needs, err = g.policy.ParseNeeds(needs, request.Dir)
	if err != nil {
		return verdict, nil, fmt.Errorf("needs: %w", err)
	}
	verdict, profile, err = g.policy.Confine(request, g.base)
	if verdict.Decision == policy.Deny {
		err = policy.Denial(verdict.Reason)
	}
	return verdict, profile, err
}

func (g guard) kept() (needs []policy.Need) {
	for _, grant := range g.chat.Grants(g.chat.id) {
		needs = append(needs, policy.Need(grant))
	}
	return needs
}

func textsOf(needs []policy.Need) []string {
	texts := make([]string, len(needs))
	for i, need := range needs {
		texts[i] = string(need)
	}
	return texts
}

// differing names the carried variables that are not as the user has them.
func (g guard) differing(carried map[string]*string) (names []string) {
	for name, value := range carried {
		own, set := g.own[g.own.spelling(name)]
		if set != (value != nil) || set && own != *value {
			names = append(names, name)
		}
	}
	return names
}

// functionsOf returns the functions that the command may get, in the sandbox or outside it.
func functionsOf(spec tasks.Spec) map[string]string {
	functions := spec.Carried.All.Functions(spec.Shell)
	for name, text := range spec.Carried.Unconfined.Functions(spec.Shell) {
		if functions[name] != text {
			functions[name] += text
		}
	}
	return functions
}
