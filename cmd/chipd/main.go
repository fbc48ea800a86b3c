// Command chipd runs a chat agent's commands as background tasks, and pushes
// their chips to an editor.
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

// version is set by the release build.
var version string

// statusError is the exit status when chipd itself fails or is used wrongly; 1
// is left to say that a command failed.
const statusError = 2

// app is what the subcommands share.
type app struct {
	stateDirFlag string
	status       int // to exit with, unless there is an error
}

func main() {
	ctx, stop := system.UntilToldToEnd()
	var a app
	if err := a.root().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "chipd:", err)
		a.status = statusError
	}
	stop()
	os.Exit(a.status)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "chipd",
		Long: `chipd runs a coding agent's commands as background tasks, and shows each as a
chip: a live status line in your agent, your editor or "chipd chips".

A chat is one conversation with a model, and a workspace is its project folder.
The host is the background process that runs the tasks. The guard is the rules
and the sandbox for the commands that a model runs with chipd's tools.`,
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.PersistentFlags().StringVar(&a.stateDirFlag, "state-dir", "", "`folder` for stored tasks (default $"+stateDirVariable+", else the platform's state folder)")
	root.SetVersionTemplate("chipd {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	addGroup(root, "Setting up:", a.setupCommand(), a.doctorCommand())
	addGroup(root, "Tasks:",
		a.runCommand(), a.chipsCommand(), a.startCommand(), a.listCommand(), a.logsCommand(), a.attachCommand(), a.cancelCommand(), a.stopCommand())
	addGroup(root, "The guard:", a.approveCommand(), a.policyCommand())
	addGroup(root, "Started by editors and agents:", a.serveCommand(), a.mcpCommand(), a.hookCommand(), a.bridgeCommand(), a.hostCommand())
	for _, cmd := range append(root.Commands(), root) {
		cmd.Version = currentVersion()
	}
	return root
}

// addGroup adds subcommands that --help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

func explainFlagError(cmd *cobra.Command, err error) error {
	followsWords := cmd.Flags().NArg() > 0
	if followsWords && strings.Contains(cmd.Use, "COMMAND") {
		return fmt.Errorf("%w; put a command and its options in one pair of quotes, and see \"%s --help\"", err, cmd.CommandPath())
	}
	return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
