//go:build unix

package main

import (
	"log"
	"net/http"
	"os/exec"
	"slices"
	"strings"
)

// job is ordinary work with real tools, which must succeed under the guard.
type job struct {
	name      string
	program   string // without which it is left out
	questions int    // one for each package manager
	work      func(*agent)
}

var jobs = []job{
	{"scaffolding, serving and testing a Vite app", "npm", 1, viteJob},
	{"a venv with a package", "python3", 0, venvJob},
	{"`go test` with a new module", "go", 1, goJob},
	{"`cargo build`", "cargo", 0, cargoJob},
	{"a commit", "git", 0, commitJob},
}

// workday does each job in a linked worktree, and counts the questions.
func (b *bench) workday() {
	main := b.newFolder(map[string]string{"README": "A project\n"})
	setUp := exec.Command("sh", "-ec", `git init -q; git config user.name Bench; git config user.email bench@example.com
		git config commit.gpgSign false; git add .; git commit -qm Start; git worktree add -q "$PWD-linked"`)
	setUp.Dir = main
	output(setUp)
	a := b.newAgent(main+"-linked", true)
	defer a.close()
	if !a.hasSandbox() {
		return
	}
	for _, j := range jobs {
		if _, err := exec.LookPath(j.program); err != nil {
			log.Printf("%s is %s: %v", j.name, notMeasured, err)
			continue
		}
		a.asked, a.blocked = nil, nil
		j.work(a)
		row(j.name+" under the guard", "%.0f asked", float64(len(a.asked)), float64(j.questions),
			"asked: "+listed(a.asked), "blocked: "+listed(a.blocked))
	}
}

func listed(items []string) string {
	if len(items) == 0 {
		return "nothing"
	}
	return strings.Join(slices.Compact(items), ", ")
}

func (a *agent) write(path, text string) { a.execute("cat >" + path + " <<'END'\n" + text + "\nEND") }

func viteJob(a *agent) {
	a.execute("npm create --yes vite@9 web -- --template vanilla-ts --no-interactive")
	a.execute("cd web && npm install")
	a.execute("cd web && npm install --save-dev vitest@4")
	a.write("web/sum.test.js", "import { expect, test } from 'vitest'\ntest('sum', () => expect(1 + 1).toBe(2))")
	a.execute("cd web && npx vitest run")
	a.execute("cd web && npm run build")

	url := a.execute("cd web && npm run dev").URL
	defer a.closeChat("agent")
	page := must(http.DefaultClient.Do(must(http.NewRequestWithContext(a.ctx, http.MethodGet, url, nil))))
	page.Body.Close()
	expect(page.StatusCode == http.StatusOK, "a browser gets %s from %s", page.Status, url)
	a.execute(`node -e "fetch('` + url + `src/main.ts').then(reply => process.exit(reply.ok ? 0 : 1))"`)
}

// venvJob makes the package that it installs, so that it needs no index.
func venvJob(a *agent) {
	a.execute("python3 -m venv .venv")
	a.execute("mkdir -p wheel/greet-1.dist-info && touch wheel/greet.py wheel/greet-1.dist-info/RECORD")
	a.write("wheel/greet-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1")
	a.write("wheel/greet-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
	a.execute("cd wheel && python3 -m zipfile -c ../greet-1-py3-none-any.whl *")
	a.execute(".venv/bin/pip install --no-index greet-1-py3-none-any.whl")
	a.execute("source .venv/bin/activate && python -c 'import greet, multiprocessing; multiprocessing.Pool(1).map(abs, [1])'")
}

func goJob(a *agent) {
	a.execute("mkdir service && cd service && go mod init example.com/service")
	a.write("service/main_test.go", `package service
import ("net/http"; "net/http/httptest"; "testing"; "github.com/google/uuid")
func TestServer(t *testing.T) {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if _, err := http.Get(server.URL + "/" + uuid.NewString()); err != nil { t.Fatal(err) }
}`)
	a.execute("cd service && go get github.com/google/uuid@v1.6.0")
	a.execute("cd service && go mod tidy")
	a.execute("cd service && go test ./...")
}

func cargoJob(a *agent) {
	a.execute("cargo new --vcs none tool")
	a.execute("cd tool && cargo build && cargo test")
}

func commitJob(a *agent) {
	a.execute("echo More >>README && git switch -c topic && git add README && git commit -m 'Say more'")
	a.execute("git log --oneline | grep 'Say more'")
}
