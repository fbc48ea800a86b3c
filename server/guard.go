package server

import (
	"fmt"
	"slices"

	"github.com/chipd/chipd/internal/policy"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/tasks"
)

// guard joins the rules and the sandbox for one command of a model.
type guard struct {
	policy  policy.Policy
	own     environment     // the user's, to which no command has added
	request sandbox.Request // for the default sandbox
}

func (c *session) newGuard() guard {
	own := c.settings.environment().with(c.settings.env)
	rules := policy.For(c.settings.workspace, own.get, len(c.settings.layers) > 0)
	private := slices.Concat(c.server.config.Private, []string{c.server.config.StateDir, rules.Folder})
	private = slices.DeleteFunc(private, func(folder string) bool { return folder == "" })
	return guard{rules, own, sandbox.Request{Workspace: c.settings.workspace, Env: own.list(), Private: private}}
}

// launch takes the place of the task's Launch, and likewise leaves no task after an error.
func (g guard) launch(task *tasks.Task, spec tasks.Spec, needs []string) error {
	verdict, profile, err := g.judge(spec, needs)
	if err != nil {
		task.Discard()
		return err
	}
	grants := make([]string, len(verdict.Needs))
	for i, need := range verdict.Needs {
		grants[i] = policy.SpellOut(string(need))
	}
	task.Confine(profile, grants)
	if verdict.Decision == policy.Allow {
		return task.Launch(spec.Shell, spec.Env)
	}
	approval := tasks.Approval{Command: policy.SpellOut(spec.Command), Reason: verdict.Reason, Needs: grants}
	if verdict.Always != nil {
		approval.Always, approval.Remember = verdict.Always.Text(), verdict.Always.Store
	}
	return task.AskToLaunch(spec.Shell, spec.Env, approval)
}

// judge fails for a command that is denied, or could not run if it were approved.
// The profile is nil for one that has no sandbox.
func (g guard) judge(spec tasks.Spec, needTexts []string) (policy.Verdict, *sandbox.Profile, error) {
	if !canEnter(spec.Dir) {
		return policy.Verdict{}, nil, fmt.Errorf("%w: there is no directory %s", tasks.ErrLaunch, spec.Dir)
	}
	needs, err := g.policy.ParseNeeds(needTexts, spec.Dir)
	if err != nil {
		return policy.Verdict{}, nil, fmt.Errorf("needs: %w", err)
	}
	profile, unusable := sandbox.NewProfile(g.request)
	inThisWorkspace := g.policy
	inThisWorkspace.Sandbox = g.policy.Sandbox && unusable == nil
	verdict := inThisWorkspace.Check(policy.Request{
		Command: spec.Command, Dir: spec.Dir, Shell: spec.Shell, Needs: needs,
		Carried: g.differing(spec.Carried.All.Exported()), Functions: functionsOf(spec),
	})
	switch {
	case verdict.Decision == policy.Deny:
		return verdict, nil, fmt.Errorf("a rule denies this command, so do not try it in another way: %s", verdict.Reason)
	case g.policy.Sandbox && unusable != nil:
		verdict.Reason += policy.SpellOut(" (" + unusable.Error() + ")")
		return verdict, nil, nil
	case !verdict.Sandboxed:
		return verdict, nil, nil
	case len(verdict.Needs) > 0:
		profile, err = sandbox.NewProfile(granting(g.request, verdict.Needs))
	}
	return verdict, profile, err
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

func granting(request sandbox.Request, needs []policy.Need) sandbox.Request {
	request.Network = slices.Contains(needs, policy.Network)
	for _, need := range needs {
		if need.Path() != "" {
			request.Write = append(request.Write, need.Path())
		}
	}
	return request
}
