package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/paths"
)

// projectSettings and userSettings make an editor or a shell run
// something outside the sandbox. They are relative to the workspace and the
// home folder. Those of agents, and their credentials, are in the package agents.
var (
	projectSettings = []string{
		".chipd", ".vscode", ".idea", ".zed", ".nvim.lua", ".exrc", ".dir-locals.el",
	}
	userSettings = []string{
		".gitconfig", ".config/git", ".config/nvim", ".config/Code/User", ".config/zed",
		".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".config/fish",
	}
)

// credentials are relative to the home folder. Those of package registries are
// not among them, since installs need them.
var credentials = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config/gcloud", ".config/gh",
	".git-credentials", ".password-store", ".local/share/keyrings", "Library/Keychains",
}

// user is where the user keeps things.
type user struct {
	env  map[string]string
	home string // without links; empty if unknown
}

func newUser(env []string) user {
	u := user{env: map[string]string{}}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		u.env[name] = value
	}
	if home := cmp.Or(u.env["HOME"], os.Getenv("HOME")); filepath.IsAbs(home) {
		u.home = paths.Canonical(home)
	}
	return u
}

func (u user) getenv(name string) string { return u.env[name] }

// cache is a path that a build tool writes to. It holds no settings, and
// nothing that is on the PATH.
type cache struct {
	tool string // the program for which a missing folder is made, if any
	path string
}

func (u user) caches() []cache {
	if u.home == "" {
		return nil
	}
	home := u.home
	xdg := cmp.Or(u.env["XDG_CACHE_HOME"], home+"/.cache")
	system, data, config := xdg, cmp.Or(u.env["XDG_DATA_HOME"], home+"/.local/share"), cmp.Or(u.env["XDG_CONFIG_HOME"], home+"/.config")
	if runtime.GOOS == "darwin" {
		system, data, config = home+"/Library/Caches", home+"/Library", home+"/Library/Application Support"
	}
	gopath, _, _ := strings.Cut(cmp.Or(u.env["GOPATH"], home+"/go"), ":")
	cargo := cmp.Or(u.env["CARGO_HOME"], home+"/.cargo")
	gradle := cmp.Or(u.env["GRADLE_USER_HOME"], home+"/.gradle")
	return []cache{
		{"go", cmp.Or(u.env["GOCACHE"], system+"/go-build")},
		{"go", cmp.Or(u.env["GOMODCACHE"], gopath+"/pkg/mod")},
		{"go", gopath + "/pkg/sumdb"},
		{"go", config + "/go/telemetry/local"},
		{"golangci-lint", system + "/golangci-lint"},
		{"staticcheck", system + "/staticcheck"},
		{"npm", cmp.Or(u.env["npm_config_cache"], u.env["NPM_CONFIG_CACHE"], home+"/.npm")},
		{"npm", system + "/node-gyp"},
		{"corepack", xdg + "/node/corepack"},
		{"pnpm", data + "/pnpm/store"},
		{"pnpm", system + "/pnpm"},
		{"pnpm", cmp.Or(u.env["XDG_STATE_HOME"], home+"/.local/state") + "/pnpm"},
		{"yarn", system + "/yarn"},
		{"yarn", home + "/.yarn/berry"},
		{"bun", home + "/.bun/install/cache"},
		{"deno", cmp.Or(u.env["DENO_DIR"], system+"/deno")},
		{"python3", cmp.Or(u.env["PIP_CACHE_DIR"], system+"/pip")},
		{"uv", cmp.Or(u.env["UV_CACHE_DIR"], xdg+"/uv")},
		{"poetry", system + "/pypoetry"},
		{"pre-commit", cmp.Or(u.env["PRE_COMMIT_HOME"], xdg+"/pre-commit")},
		{"cargo", cargo + "/registry"},
		{"cargo", cargo + "/git"},
		{"", cargo + "/.package-cache"},
		{"", cargo + "/.package-cache-mutate"},
		{"mvn", home + "/.m2/repository"},
		{"", home + "/.m2/wrapper"},
		{"", gradle + "/caches"},
		{"", gradle + "/daemon"},
		{"", gradle + "/native"},
		{"", gradle + "/wrapper"},
		{"", gradle + "/.tmp"},
		{"dotnet", home + "/.nuget/packages"},
		{"composer", system + "/composer"},
		{"ccache", cmp.Or(u.env["CCACHE_DIR"], system+"/ccache")},
		{"zig", xdg + "/zig"},
		// A headless browser makes a profile for each run, and none starts without its folder of crash reports.
		{"chromium", config + "/chromium-headless"},
		{"chromium", system + "/chromium-headless"},
		{"chromium", config + "/chromium/Crash Reports"},
		{"google-chrome", config + "/google-chrome-headless"},
		{"google-chrome", system + "/google-chrome-headless"},
		{"google-chrome", config + "/google-chrome/Crash Reports"},
	}
}

// installed remembers which programs are on a PATH, for as long as that and its folders stay the same.
var installed struct {
	sync.Mutex
	path  string // with the times at which its folders changed
	found map[string]bool
}

// programs returns a test for whether a program is on the user's PATH.
func (u user) programs() func(name string) bool {
	folders := filepath.SplitList(u.env["PATH"])
	var path []byte
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil {
			path = strconv.AppendInt(append(path, folder+":"...), info.ModTime().UnixNano(), 10)
		}
	}
	return func(name string) bool {
		installed.Lock()
		defer installed.Unlock()
		if installed.found == nil || installed.path != string(path) {
			installed.path, installed.found = string(path), map[string]bool{"": false}
		}
		if _, known := installed.found[name]; !known {
			installed.found[name] = slices.ContainsFunc(folders, func(folder string) bool { return exists(filepath.Join(folder, name)) })
		}
		return installed.found[name]
	}
}
