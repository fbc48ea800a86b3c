package script

import (
	"path"
	"slices"
	"strings"
)

// synonyms has the spellings of options that rules tend to name, for a program or
// its subcommand. A + joins options that only together mean the same.
var synonyms = map[string]string{
	"rm":             "-r -R --recursive, -f --force, -d --dir, -v --verbose",
	"cp":             "-r -R --recursive, -f --force, -a --archive",
	"mv":             "-f --force",
	"ln":             "-f --force, -s --symbolic",
	"chmod":          "-R --recursive",
	"chown":          "-R --recursive",
	"chgrp":          "-R --recursive",
	"sed":            "-i --in-place",
	"curl":           "-X --request, -d --data, -k --insecure, -T --upload-file, -F --form, -o --output",
	"git":            "-f --force",
	"git add":        "-A --all",
	"git branch":     "-d --delete, -D -d+-f -d+--force --delete+-f --delete+--force",
	"git commit":     "-n --no-verify, -a --all",
	"git push":       "-d --delete, -u --set-upstream",
	"git rebase":     "-i --interactive",
	"git tag":        "-d --delete",
	"docker":         "-a --all",
	"docker compose": "-v --volumes",
	"docker rm":      "-f --force, -v --volumes",
	"docker rmi":     "-f --force",
	"docker system":  "-f --force",
	"kubectl":        "-A --all-namespaces, -n --namespace, -f --filename",
	"npm":            "-g --global, -f --force",
	"pnpm":           "-g --global",
	"pip":            "-U --upgrade",
}

// hasSynonym is true if the call has an option of the rule, or each of a group such as -rf, in any spelling.
func (c Call) hasSynonym(option string, rule []string) bool {
	program := strings.ToLower(path.Base(rule[0]))
	known := synonyms[program] + "," + synonyms[program+" "+rule[1]]
	has := func(option string) bool {
		for group := range strings.SplitSeq(known, ",") {
			spellings := strings.Fields(group)
			if slices.Contains(spellings, option) && slices.ContainsFunc(spellings, c.hasAll) {
				return true
			}
		}
		return c.HasOption(option)
	}
	if known == "," || strings.HasPrefix(option, "--") {
		return has(option)
	}
	return !strings.ContainsFunc(option[1:], func(letter rune) bool { return !has("-" + string(letter)) })
}

func (c Call) hasAll(joined string) bool {
	return !slices.ContainsFunc(strings.Split(joined, "+"), func(option string) bool { return !c.HasOption(option) })
}
