package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// installScript fills the current folder.
//
//go:embed install.sh
var installScript string

// project is what the cases work on; each gets a copy.
//
//go:embed testdata
var project embed.FS

// programs is the folder in which they are installed.
type programs string

func install(ctx context.Context) (programs, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "chipd-survey", fmt.Sprintf("%.8x", sha256.Sum256([]byte(installScript))))
	complete := filepath.Join(dir, "complete")
	if _, err := os.Stat(complete); err == nil {
		return programs(dir), nil
	}
	log.Print("installing the programs in ", dir)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", installScript)
	cmd.Dir = dir
	if err := run(cmd); err != nil {
		return "", err
	}
	return programs(dir), os.WriteFile(complete, nil, 0o644)
}

func (p programs) path(below string) string { return filepath.Join(string(p), below) }

// environment is all that a case inherits, so no variable of the caller's changes what a program does.
func (p programs) environment(home string) []string {
	libraries, _ := filepath.Glob(p.path("debian/usr/lib/*-linux-gnu")) // the pattern is valid
	return []string{
		"HOME=" + home,
		"LANG=C.UTF-8",
		"SHELL=/bin/bash",
		"PATH=" + strings.Join([]string{p.path("node_modules/.bin"), p.path("conda/bin"), p.path("debian/usr/bin"), p.path("debian/bin"), "/usr/bin", "/bin"}, ":"),
		"LD_LIBRARY_PATH=" + strings.Join(libraries, ":"),
		"JAVA_HOME=" + p.path("conda/lib/jvm"),
		"NX_DAEMON=false", // it would outlive the survey
		"npm_config_update_notifier=false",
	}
}

// copyProject fills an empty folder.
func (p programs) copyProject(dir string) error {
	files, err := fs.Sub(project, "testdata")
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(dir, files),
		os.Symlink(p.path("node_modules"), filepath.Join(dir, "node_modules")),
		os.Symlink(p.path("node_modules"), filepath.Join(dir, "nx", "node_modules")),
	)
}
