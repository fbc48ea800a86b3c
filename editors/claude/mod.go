// Package claude carries Claude Code's mod in the program, for "chipd setup claude" to install.
package claude

import "embed"

// Mod has the plugin's code. Setup writes its manifest, and hooks/setup.ts anew.
//
//go:embed hooks
var Mod embed.FS
