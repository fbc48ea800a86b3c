// Package opencode holds the plugin that "chipd setup opencode" installs.
package opencode

import "embed"

// Files are laid out as in opencode's folder of settings.
//
//go:embed plugins chipd
var Files embed.FS
