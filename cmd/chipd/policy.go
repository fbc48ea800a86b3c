package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/policy"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
)

// explanation is the JSON of "policy check".
type explanation struct {
	Decision  policy.Decision `json:"decision"`
	Sandboxed bool            `json:"sandboxed"`
	Reason    string          `json:"reason"`
	Needs     []policy.Need   `json:"needs,omitempty"`
	Always    string          `json:"always,omitzero"`

	granted string // the needs in words
}

func (a *app) policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: `Try out and list the guard's rules, or take back an "always"`,
		Long: `The guard's rules allow, ask before or deny the commands that a model runs with
chipd's tools. To add a rule, write it in ~/.config/chipd/policy.toml:

  [[rule]]
  command = "git push"
  decision = "ask"      # or "allow" or "deny"`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(checkCommand(), a.listRulesCommand(), a.removeRuleCommand())
	return cmd
}

func (a *app) listRulesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: `List the rules, and the answers that were given for "always" or for a chat`, Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.visit(cmd, client.Config{}, func(v *visit) error {
			var list wire.RuleList
			if err := v.server.Call(cmd.Context(), "rules/list", struct{}{}, &list); err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), list)
			}
			if list.Error != "" {
				_, _ = fmt.Fprint(cmd.OutOrStdout(), byFile(list.Rules))
				return fmt.Errorf("every command asks until the rules are corrected: %s", list.Error)
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), cmp.Or(byFile(list.Rules), "There are no rules but the built-in ones.\n"))
			return err
		})
	}
	return cmd
}

func byFile(rules []wire.Rule) string {
	var text strings.Builder
	for i, r := range rules {
		if i == 0 || r.File != rules[i-1].File {
			fmt.Fprintln(&text, escape.Line(cmp.Or(r.File, "Until the chat ends")))
		}
		fmt.Fprintf(&text, "  %s  %s\n", r.ID, escape.Line(r.Text))
	}
	return text.String()
}

func (a *app) removeRuleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove [flags] ID",
		Short: `Take back an answer that was given for "always" or for a chat`,
		Long: `Take back an answer that was given for "always" or for a chat, by the id that
"chipd policy list" gives. To remove a rule that you wrote, edit its file.`,
		Args: cobra.ExactArgs(1),
	}
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.visit(cmd, client.Config{}, func(v *visit) error {
			err := v.server.Call(cmd.Context(), "rules/remove", wire.RuleParams{ID: args[0]}, nil)
			if err == nil {
				cmd.PrintErrf("Removed %s.\n", args[0])
			}
			return err
		})
	}
	return cmd
}

func checkCommand() *cobra.Command {
	check := &cobra.Command{
		Use:   "check [flags] COMMAND",
		Short: "Explain what the guard would do with a command",
		Long: `Say whether a model's command would run, ask or be denied under the guard, and
why. Nothing is run, so this does not show what the sandbox would block, such as
reading a hidden file. The exit status is 0 whatever the decision.`,
		Example: `  chipd policy check 'git push --force'`,
	}
	asJSON := check.Flags().Bool("json", false, "print JSON")
	needs := check.Flags().StringArray("needs", nil, "as if the model had asked for this `right`: network, write:PATH or unsandboxed")
	workspace := check.Flags().String("workspace", "", "the workspace's `folder` (default this one)")
	check.RunE = func(cmd *cobra.Command, args []string) error {
		command := strings.Join(args, " ")
		if strings.TrimSpace(command) == "" {
			return errors.New(`give a command, in quotes, as in: chipd policy check 'git push'`)
		}
		e, err := explain(command, cmp.Or(*workspace, "."), *needs)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), e)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), e)
		return err
	}
	return check
}

func explain(command, workspace string, needs []string) (explanation, error) {
	if err := requireFolder(workspace); err != nil {
		return explanation{}, err
	}
	workspace, err := filepath.Abs(workspace)
	if err != nil {
		return explanation{}, err
	}
	p := policy.For(workspace, os.Getenv, len(sandbox.Layers()) > 0)
	parsed, err := p.ParseNeeds(needs, workspace)
	if err != nil {
		return explanation{}, fmt.Errorf("--needs: %w", err)
	}
	request := policy.Request{Command: command, Dir: workspace, Shell: "bash", Needs: parsed}
	v, _, err := p.Confine(request, sandbox.Request{Env: os.Environ()})
	return explanation{v.Decision, v.Sandboxed, v.Reason, v.Needs, v.Always.Text(), p.Describe(v.Needs)}, err
}

func (e explanation) String() string {
	text := fmt.Sprintf("%s: %s\n", e.Decision, e.Reason)
	switch {
	case e.Decision == policy.Deny:
	case !e.Sandboxed:
		text += "It would run without a sandbox.\n"
	case len(e.Needs) > 0:
		text += "It would run in the sandbox, and could " + escape.Line(e.granted) + ".\n"
	case e.Decision == policy.Ask:
		text += "It would run in the sandbox.\n"
	}
	if e.Always != "" {
		text += `"Always" would mean: ` + e.Always + ".\n"
	}
	return text
}
