package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/internal/policy"
	"github.com/chipd/chipd/internal/sandbox"
)

// explanation is the JSON of "policy check".
type explanation struct {
	Decision  policy.Decision `json:"decision"`
	Sandboxed bool            `json:"sandboxed"`
	Reason    string          `json:"reason"`
	Needs     []policy.Need   `json:"needs,omitempty"`
	Always    string          `json:"always,omitzero"`
}

func policyCommand() *cobra.Command {
	check := &cobra.Command{
		Use:   "check [flags] COMMAND",
		Short: "Explain what the guard would do with a command",
		Long: `Say whether a model's command would run, ask or be denied under the guard, and
why. It runs nothing, and exits with 0 whatever the decision.`,
		Example: `  chipd policy check 'git push --force'`,
	}
	asJSON := check.Flags().Bool("json", false, "print JSON")
	needs := check.Flags().StringArray("needs", nil, "a `need` of the command: network, write:PATH or unsandboxed")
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
	cmd := &cobra.Command{Use: "policy", Short: "Try out the guard's rules", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(check)
	return cmd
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
	v := p.Check(policy.Request{Command: command, Dir: workspace, Shell: "bash", Needs: parsed})
	return explanation{v.Decision, v.Sandboxed, v.Reason, v.Needs, v.Always.Text()}, nil
}

func (e explanation) String() string {
	text := fmt.Sprintf("%s: %s\n", e.Decision, e.Reason)
	switch {
	case e.Decision == policy.Deny:
	case !e.Sandboxed:
		text += "It would run without a sandbox.\n"
	case len(e.Needs) > 0:
		text += "It would run in the sandbox, and could " + printable(policy.Describe(e.Needs)) + ".\n"
	case e.Decision == policy.Ask:
		text += "It would run in the sandbox.\n"
	}
	if e.Always != "" {
		text += `"Always" would mean: ` + e.Always + ".\n"
	}
	return text
}
