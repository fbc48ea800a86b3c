package dialect

import (
	"fmt"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

var leavesPowerShell = lazy.Regexp(`(?i)\b(exit|throw)\b`)

// powerShellRunner goes around the steps that run the script in $__text.
// PowerShell by itself exits with
// 1 whatever code a program failed with. Here the code is 0 if the last
// statement worked, else that of the last program, else 1.
//
// The script is first parsed alone, so that a syntax error quotes nothing of
// ours. Windows PowerShell takes a line on a redirected stderr for a failure.
// An exit statement would drop a table that is still being formatted.
// It holds no double quote, and so passes through a command line unchanged.
var powerShellRunner = strings.Join([]string{
	`$OutputEncoding = New-Object Text.UTF8Encoding;`,
	`$__errors = $null; $null = [Management.Automation.Language.Parser]::ParseInput($__text, [ref]$null, [ref]$__errors);`,
	`if ($__errors) { $Host.UI.WriteErrorLine($__errors[0].ToString()); exit 1 };`,
	`$global:__worked = $true;`,
	`%s;`,
	`if ($__worked -or ($__code -eq 0 -and $Error -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*')) { $__code = 0 }`,
	`elseif (-not $__code) { $__code = 1 };`,
	`$Host.SetShouldExit($__code)`,
}, " ")

// PowerShellArgs returns the arguments, after its name, and the environment with
// which PowerShell runs the script, and then the reporter unless that is nil.
// Only the last argument needs quotes.
func (s Script) PowerShellArgs(reporter *Reporter) (args, env []string) {
	names, env := s.inVariables()
	var preamble strings.Builder
	preamble.WriteString(`$__text = ''; `)
	for _, name := range names {
		fmt.Fprintf(&preamble, `$__text += $env:%s; $env:%[1]s = $null; `, name)
	}
	run := `. ([ScriptBlock]::Create($__text + [Environment]::NewLine * 2 + '$global:__worked = $?'))`
	after := `$__code = $LASTEXITCODE`
	if reporter != nil {
		preamble.WriteString(`$__reporter = $env:CHIPD_REPORTER; $env:CHIPD_REPORTER = $null; `)
		env = append(env, "CHIPD_REPORTER="+reporter.Path)
		after += `; & $__reporter '` + reporter.Argument + `'`
	}
	steps := run + "; " + after
	if reporter != nil && leavesPowerShell().MatchString(s.Text) {
		// Only these need a try, in which an unknown command ends the whole script.
		steps = "try { " + run + " } catch { throw } finally { " + after + " }"
	}
	// By default Windows PowerShell runs no script file, and npm is one.
	return []string{"-NoLogo", "-NoProfile", "-ExecutionPolicy", "RemoteSigned", "-Command", preamble.String() + fmt.Sprintf(powerShellRunner, steps)}, env
}
