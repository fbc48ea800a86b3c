package git

import (
	"cmp"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (c Command) connects() bool {
	return c.is("push", "pull", "fetch", "clone", "ls-remote", "submodule add") || c.is("submodule update") && c.has("--init", "--remote")
}

// remotes adds what it takes to reach the repositories to which the command connects.
func (s *survey) remotes(c Command, r repository) {
	locations := r.locationsOf(c)
	for _, location := range locations {
		scheme, host := schemeAndHost(location)
		address, _ := netip.ParseAddr(host) // a name is no loopback address
		s.Network = s.Network || scheme != "" && host != "localhost" && !address.IsLoopback()
		switch {
		case scheme == "" && c.is("push") && !c.has("-n", "--dry-run"):
			s.Write = append(s.Write, r.localRepository(location)...)
		case strings.Contains(scheme, "ssh"):
			s.Write = append(s.Write, r.inHome(".ssh")...)
		case strings.HasPrefix(scheme, "http") && c.is("push"):
			s.Write = append(s.Write, r.passwordsFor(location)...)
		case strings.HasPrefix(scheme, "http"):
			s.Passwords = append(s.Passwords, r.passwordsFor(location)...)
		}
		s.hooked = s.hooked || scheme == "" && c.is("push") // the other repository's hooks run here
	}
	s.hooked = s.hooked || len(locations) == 0 && c.is("push")
	if c.is("clone") && c.hasKnownDir() && len(c.operands) == 2 && c.operands.IsLiteral() {
		s.Write = append(s.Write, r.path(c.operand(1))+"/")
	}
}

// locationsOf returns the URLs and paths to which the command connects, as far as they are known.
func (r repository) locationsOf(c Command) []string {
	remote := c.operand(0)
	switch {
	case c.is("submodule update"):
		return r.submodules()
	case c.is("submodule add"):
		remote = ofSubmodule(c.operand(1))
	case remote == "":
		branch := "branch." + r.line("symbolic-ref", "--quiet", "--short", "HEAD")
		if c.is("push") {
			remote = cmp.Or(r.line("config", branch+".pushRemote"), r.line("config", "remote.pushDefault"))
		}
		remote = cmp.Or(remote, r.line("config", branch+".remote"), "origin")
	}
	if !isRevision(remote) {
		return nil
	}
	if c.is("push") {
		if locations := r.line("remote", "get-url", "--all", "--push", remote); locations != "" {
			return strings.Split(locations, "\n")
		}
	}
	return []string{r.rewritten(remote)}
}

// rewritten returns the location of a remote, or what insteadOf makes of a URL. Git connects to nothing for that.
func (r repository) rewritten(remote string) string {
	return cmp.Or(r.line("ls-remote", "--get-url", "--", remote), remote)
}

func (r repository) submodules() (locations []string) {
	const most = 16 // those of one project are mostly on one host
	file := filepath.Join(r.line("rev-parse", "--show-toplevel"), ".gitmodules")
	records, _ := r.records("", "config", "-z", "--file", file, "--get-regexp", `^submodule\..*\.url$`) // it fails if there are none
	for _, record := range records[:min(len(records), most)] {
		_, location, _ := strings.Cut(record, "\n")
		locations = append(locations, r.rewritten(ofSubmodule(location)))
	}
	return locations
}

// ofSubmodule takes a relative location for that of the origin, beside which it lies.
func ofSubmodule(location string) string {
	if strings.HasPrefix(location, "./") || strings.HasPrefix(location, "../") {
		return "origin"
	}
	return location
}

// schemeAndHost returns nothing for a path on this machine.
func schemeAndHost(location string) (scheme, host string) {
	if u, err := url.Parse(location); err == nil && strings.Contains(location, "://") {
		if u.Scheme == "file" {
			return "", ""
		}
		return u.Scheme, u.Hostname()
	}
	i := strings.IndexAny(location, ":/")
	if i < 0 || location[i] == '/' {
		return "", ""
	}
	return "ssh", location[strings.LastIndexByte(location[:i], '@')+1 : i] // USER@HOST:PATH
}

// localRepository returns the folder that Git finds for a path, if there is one.
func (r repository) localRepository(location string) []string {
	top := repository{dir: cmp.Or(r.line("rev-parse", "--show-toplevel"), r.dir)}
	path := top.path(strings.TrimPrefix(location, "file://"))
	for _, folder := range []string{path + "/.git", path, path + ".git"} {
		if _, err := os.Stat(folder + "/objects"); err == nil {
			return []string{folder}
		}
	}
	return nil
}

// passwordsFor returns where the URL's credential helper keeps them, for the helpers that use a file.
func (r repository) passwordsFor(location string) []string {
	switch helper := strings.Fields(r.line("config", "--get-urlmatch", "credential.helper", location)); {
	case slices.Equal(helper, []string{"store"}):
		return r.inHome(".git-credentials")
	case slices.Contains(helper, "git-credential") && filepath.Base(strings.Trim(helper[0], `!'"`)) == "gh":
		return r.inHome(".config/gh")
	default:
		return nil
	}
}

// inHome returns the path of one of the user's files, if it exists.
func (r repository) inHome(name string) []string {
	path := filepath.Join(r.Home, name)
	if _, err := os.Stat(path); err != nil || r.Home == "" {
		return nil
	}
	return []string{path}
}
