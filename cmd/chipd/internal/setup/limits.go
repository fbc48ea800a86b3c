package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/policy"
)

// limits are what the user has set up to deny the agent's shell, or to make it ask.
type limits struct {
	rules []rule
	lost  []string // those that the guard's rules cannot express
	gaps  bool     // some of those apply wherever the setup does
}

type rule struct {
	command  string
	decision policy.Decision
	origin   string
}

// origin words a limit as the user wrote it, and where.
func origin(written, path string) string { return fmt.Sprintf("%.200s in %s", written, path) }

// carry takes a limit on the commands that start with these words.
func (l *limits) carry(command string, decision policy.Decision, origin string) {
	if strings.ContainsAny(command, "*?") || policy.CheckRuleCommand(command) != nil {
		l.lose(origin, "chipd's rules match a command's leading words only")
		return
	}
	l.rules = append(l.rules, rule{command, decision, origin})
}

func (l *limits) lose(origin, why string) { l.lost = append(l.lost, origin+": "+why) }

func (l *limits) loseWholeShell(origin string) {
	l.lose(origin, "it is about all commands")
}

// read returns no settings for a file that cannot be read, and notes that.
func (l *limits) read(path string) *settings.Document {
	document, err := readDocument(path)
	if err != nil {
		l.lose("any rules of one file", err.Error())
		return peek(path)
	}
	return document
}

// loseHooks notes the hooks that look at calls of the agent's shell tool.
func (l *limits) loseHooks(document *settings.Document, event, tool, path string) {
	for _, item := range document.Items("hooks." + event) {
		group, _ := item.(map[string]any)
		if matcher, _ := group["matcher"].(string); strings.Contains(matcher, tool) {
			l.lose(origin("the "+event+" hook for "+matcher, path), "it does not see chipd's commands")
		}
	}
}

// readLimits returns the user's limits and the project's. A setup for all projects cannot carry those of one.
func (s Setup) readLimits() *limits {
	var all, project limits
	s.Agent.limits(s.inScope(true), &all)
	if !system.SameFile(s.Project, s.Home) {
		s.Agent.limits(s.inScope(false), &project)
	}
	all.gaps = len(all.lost) > 0 || !s.User && len(project.lost) > 0
	all.lost = append(all.lost, project.lost...)
	if !s.User {
		all.rules = append(all.rules, project.rules...)
		return &all
	}
	for _, r := range project.rules {
		all.lose(r.origin, "it is this project's, so run setup here without --user too")
	}
	all.lost = slices.Compact(all.lost)
	return &all
}

// rulesFor returns the guard's rules that stand for the limits.
func (s Setup) rulesFor(l *limits) fileEdits {
	if s.Agent.root != nil && !system.SameFile(s.Agent.root(s), s.Project) {
		s.Project = s.Agent.root(s)
	}
	file := fileEdits{path: filepath.Join(s.Project, ".chipd", "policy.toml")}
	if s.User {
		file.path = policy.For(s.Project, os.Getenv, false).UserFile()
	}
	for _, r := range l.rules {
		file.edits = append(file.edits, settings.Add("rule", map[string]any{"command": r.command, "decision": r.decision, "reason": "A rule from the settings of " + s.Agent.Title}))
	}
	return file
}
