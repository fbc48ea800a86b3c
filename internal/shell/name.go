package shell

import "strings"

// Name returns the name of the shell at a path of any system, such as "bash" for `C:\Git\bin\BASH.EXE`.
func Name(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// IsPowerShell reports whether the path names Windows PowerShell or its successor.
func IsPowerShell(path string) bool { return Name(path) == "powershell" || Name(path) == "pwsh" }
