package dialect

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/shell"
)

const (
	// maxVariable is under the 32,767 characters that Windows allows a variable, or a command line.
	maxVariable = 32_000
	// maxCmdLine leaves cmd, which takes 8,191 characters, room for a report.
	maxCmdLine = 7500
)

// changesCmd matches a line that could change cmd's directory or variables. Any program could be a batch file.
var changesCmd = lazy.Regexp(`(?i)\b(cd|chdir|pushd|popd|set|path|call|bat|cmd|(de)?activate)\b|\b[a-z]:\s*($|&)`)

// Reporter is a program that tells the server the directory and the variables
// that it was started with, and exits with the code that follows its argument.
// A shell on Windows runs it last, and so translates its paths and its text itself.
type Reporter struct {
	Path     string
	Argument string // needs no quotes
}

// NativeLine returns what follows the shell's name on a Windows command line
// that runs the script, and the environment for it. With a reporter, the shell
// runs that at its end if reports is true; else the script changes nothing.
func (s Script) NativeLine(reporter *Reporter) (line string, env []string, reports bool, err error) {
	if shell.Name(s.Shell) == "cmd" {
		line, reports, err = s.cmdLine(reporter)
		return line, s.Env, reports, err
	}
	if shell.IsPowerShell(s.Shell) {
		args, env := s.PowerShellArgs(reporter)
		last := len(args) - 1
		return strings.Join(args[:last], " ") + ` "` + args[last] + `"`, env, reporter != nil, nil
	}
	if !s.IsPOSIX() {
		return "", nil, false, errors.New("on Windows it must be bash or another POSIX shell, pwsh, powershell or cmd")
	}
	reports = reporter != nil && s.CanChangeShell()
	if reports {
		// Git Bash would rewrite each value that looks like a path.
		report := `MSYS2_ENV_CONV_EXCL='*' ` + singleQuoted(strings.ReplaceAll(reporter.Path, `\`, "/")) + " " + reporter.Argument
		s = s.reporting(setUpReport(report), false)
	}
	// Git Bash splits a command line by rules of its own, which lose backslashes and expand stars.
	s = s.throughVariables()
	return `-c "` + strings.ReplaceAll(s.Text, `"`, `\"`) + `"`, s.Env, reports, nil
}

// cmdLine relies on /s, with which cmd takes off the outer quotes and leaves all others.
func (s Script) cmdLine(reporter *Reporter) (line string, reports bool, err error) {
	text := strings.Trim(s.Text, "\r\n")
	if strings.ContainsAny(text, "\r\n") {
		return "", false, errors.New("cmd would run only the first line; join the lines with && or &")
	}
	if len(utf16.Encode([]rune(text))) > maxCmdLine {
		return "", false, errors.New("the command is too long for cmd; put it in a batch file")
	}
	takesInWhatFollows := strings.Count(text, `"`)%2 == 1 || strings.HasSuffix(text, "^")
	reports = reporter != nil && changesCmd().MatchString(text)
	if reports && !takesInWhatFollows {
		// The caret puts off the expansion until call runs.
		text += `&call "` + reporter.Path + `" ` + reporter.Argument + ` %^ERRORLEVEL%`
	}
	return `/d /s /c "` + text + `"`, reports, nil
}

// ReportedChanges returns the changes that a Reporter has told of, given the variables
// that the shell began with. Shells on Windows respell
// names, and Git Bash puts its folders before PATH at each start.
func ReportedChanges(dir string, reported, began []string) Changes {
	var env []string
	spellings := map[string]string{}
	for _, entry := range began {
		spellings[strings.ToUpper(nameOf(entry))] = nameOf(entry)
	}
	for _, entry := range reported {
		name, value, _ := strings.Cut(entry, "=")
		if strings.EqualFold(name, "PATH") {
			value = withoutRepeats(value)
		}
		if spelling, known := spellings[strings.ToUpper(name)]; known {
			name = spelling
		}
		if name != "" && name != "MSYS2_ENV_CONV_EXCL" { // cmd keeps each drive's directory under no name
			env = append(env, name+"="+value)
		}
	}
	return difference(dir, exported(began), exported(env))
}

func withoutRepeats(path string) string {
	var folders []string
	for folder := range strings.SplitSeq(path, ";") {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, ";")
}
