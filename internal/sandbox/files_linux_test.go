package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func TestOrdinaryWritesAreAllowed(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home+"/.npm/index", m.root+"/bin/cargo")
		m.Env = append(m.Env, "PATH="+m.root+"/bin")

		m.allows(`mkdir -p a/b; echo x >a/b/f; mv a/b/f g; ln g h; ln -s /etc/passwd s; chmod +x g; rm -r a s`)
		m.allows(`f=$(mktemp); echo x >"$f"; mv "$f" .; echo x >/dev/null; echo x >/dev/stderr; mkdir -p "$HOME"; rm -f "$HOME/none"`)
		m.allows(`echo x >~/.npm/index; mkdir ~/.cargo/registry/cache`)

		assert.NoDirExists(m, m.home+"/go", "no cache is made for a tool that is not installed")
	})
}

func TestShellsCanWriteTheirHereDocuments(t *testing.T) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(shell + " is missing")
			}
			withEachLayerSet(t, func(m *machine) {
				// It is too long for the pipe that bash would use.
				assert.Equal(m, "99999\n", m.allows(path+" -c 'tail -n 1 <<END\n$(seq 99999)\nEND'"))
			})
		})
	}
}

func TestWritesElsewhereAreRefusedAndNamed(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		file := m.home + "/notes"
		m.put(file)

		m.refuses("echo x >>~/notes", write(file, file))
		m.refuses("ln -s .. up; echo x >up/notes", write(file, file))
		m.refuses("echo x >../new", write(m.home+"/new", m.home))
		m.refuses("mkdir -p ~/.tool/cache", write(m.home+"/.tool", m.home+"/.tool/"))
		m.refuses("rm ~/notes", write(file, m.home))
		m.refuses("mv ~/notes .", write(file, m.home))
		m.refuses("ln ~/notes linked")
		if m.hasBroker {
			m.refuses("chmod 0 ~/notes", write(file, file))
		}

		m.assertUntouched(file)
	})
}

func TestGrantOpensOnlyItsPath(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home+"/notes", m.home+"/out/old")
		m.Write = []string{m.home + "/notes", m.home + "/out", m.home + "/.tool/"}

		m.allows("echo x >~/notes; echo x >~/out/new; rm ~/out/old; mkdir -p ~/.tool/cache")
		m.refuses("echo x >~/outer", write(m.home+"/outer", m.home))
	})
}

func TestReportIsBoundedAndLeavesOutNoise(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home+"/.config/go/telemetry/local/weekends", m.home+"/lib/a.py")
		m.allows("touch ~/.config/go/telemetry/local/count || mkdir ~/lib/__pycache__ || true")

		var first []Refusal
		for i := range maxRefusals {
			first = append(first, write(fmt.Sprint(m.home, "/", i), m.home))
		}
		m.refuses("touch ~/0 ~/0 $(seq -f ~/%g 100)", first...)
	})
}

func TestPrivateFoldersAndCredentialsCannotBeRead(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home+"/.ssh/id", m.home+"/.git-credentials", m.home+"/.gitconfig")
		require.NoError(m, os.Symlink(".ssh", m.home+"/keys"))

		for _, path := range []string{m.private + "/record", "~/.ssh/id", "~/keys/id", "~/.git-credentials"} {
			m.refuses("grep original " + path)
		}
		m.refuses("echo x >"+m.private+"/record", Refusal{Write, m.private + "/record", ""})
		m.allows("grep original ~/.gitconfig README")
	})
}

func TestPrivateFolderInAWritableOneIsHiddenOrThereIsNoSandbox(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		rules := m.home + "/.config/chipd"
		m.Workspace, m.Write, m.Private = m.home, []string{m.home}, append(m.Private, rules)
		if !m.hasMounts {
			_, err := newProfile(m.Request, m.layers)
			assert.ErrorContains(m, err, "lies in a writable one")
			return
		}

		m.refuses("echo x >.config/chipd/policy.toml", Refusal{Write, rules + "/policy.toml", ""})
		m.refuses("mv .config moved")
		m.refuses("grep original " + m.private + "/record")
	})
}

func TestHooksAndSettingsAreReadOnlyOrTheirChangeIsReported(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		hooks, config, settings := m.Workspace+"/.git/hooks", m.Workspace+"/.git/config", m.Workspace+"/.vscode"
		m.put(hooks+"/pre-commit", config, settings+"/tasks.json")

		_, report, err := m.run("echo {} >.mcp.json")
		require.NoError(m, err)
		assert.Equal(m, []string{m.Workspace + "/.mcp.json"}, report.Changed, "what did not exist")

		if !m.hasMounts {
			_, report, err = m.run("echo replaced >.git/hooks/pre-commit; rm .git/config; cat .vscode/tasks.json")
			require.NoError(m, err)
			assert.Equal(m, []string{config, hooks}, report.Changed)
			return
		}
		m.refuses("echo x >.git/hooks/pre-push", write(hooks+"/pre-push", hooks))
		m.refuses("touch .git/config.lock; mv .git/config.lock .git/config", write(config, config))
		m.refuses("cd .vscode; echo x >tasks.json", write(settings+"/tasks.json", settings))
		m.refuses("mv .git moved")
		m.refuses("try unmount .git/hooks")
		m.refuses("try make-writable .git/hooks")
		m.refuses(`unshare --map-root-user --mount --propagation unchanged "$TEST" try make-writable .git/hooks`)
		m.assertUntouched(hooks+"/pre-commit", config, settings+"/tasks.json")

		m.Write = []string{hooks}
		m.allows("echo x >.git/hooks/pre-push")
		m.refuses("echo x >.git/config", write(config, config))
	})
}

func TestCommitWorksInARepositoryAndInALinkedWorktree(t *testing.T) {
	editortest.Slow(t)
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is missing")
	}
	withEachLayerSet(t, func(m *machine) {
		main := m.Workspace
		m.allows("git init -q")
		m.allows("git add .; git commit -qm first; git branch old; git checkout -qb topic; git gc -q")
		m.outsideSandbox("git worktree add -q ../linked")
		m.Workspace = m.home + "/linked"

		m.allows("echo x >new; git add .; git commit -qm second")

		assert.Equal(m, "second\nfirst\n", m.outsideSandbox("git log --format=%s"))
		m.refuses("echo x >"+main+"/README", write(main+"/README", main+"/README"))
		m.refuses("echo x >"+main+"/.git/hooks/pre-push", write(main+"/.git/hooks/pre-push", main+"/.git/hooks"))
		m.refuses("git config core.pager x", write(main+"/.git/config.lock", main+"/.git"))
		if m.hasBroker {
			m.allows("echo y >new; git stash -q; git stash pop -q; git commit -qam third; git revert --no-edit HEAD; git update-ref -d refs/heads/old")
			assert.Empty(m, m.outsideSandbox("git branch --list old; git fsck --no-dangling --no-progress"))
			m.outsideSandbox("git worktree add -q ../third")
			assert.Empty(m, m.allows("git gc -q"))
			m.refuses("echo x >"+main+"/.git/HEAD", write(main+"/.git/HEAD", main+"/.git/HEAD"))
			m.refuses("ln -s config " + main + "/.git/packed-refs.lock")
			m.refuses("mv "+main+"/.git/packed-refs "+main+"/.git/config", write(main+"/.git/config", main+"/.git"))
		}
	})
}

func TestCommitWorksInASubfolderWhereHooksCanBeProtected(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is missing")
	}
	withEachLayerSet(t, func(m *machine) {
		const commit = "echo x >new; git add new; git commit -qm second"
		main := m.Workspace
		hooks := main + "/.git/hooks"
		m.put(main+"/package/file", hooks+"/README", m.home+"/notes/file")
		m.outsideSandbox("git init -q; git add .; git commit -qm first; git worktree add -q ../linked; git init -q ~")
		m.Workspace = m.home + "/notes"
		m.refuses("git add file", write(m.home+"/.git/index.lock", m.home+"/.git"))
		m.Workspace = main + "/package"
		if !m.hasMounts {
			m.refuses(commit, write(main+"/.git/index.lock", main+"/.git"))
			return
		}

		for _, checkout := range []string{main, m.home + "/linked"} {
			m.Workspace = checkout + "/package"
			m.allows(commit)

			m.refuses("echo x >../README", write(checkout+"/README", checkout+"/README"))
			_, _, err := m.run("echo x >" + hooks + "/README")
			assert.Error(m, err)
			m.assertUntouched(hooks + "/README")
		}
	})
}

func TestLinkInARepositoryOpensNothingToItsWorktrees(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is missing")
	}
	withEachLayerSet(t, func(m *machine) {
		notes := m.home + "/docs/notes"
		m.put(notes)
		m.outsideSandbox("git init -q; git add .; git commit -qm first")
		m.allows("git worktree add -q linked; ln -s ~/docs .git/lfs")
		m.Workspace += "/linked"

		m.refuses("echo x >"+notes, write(notes, notes))
	})
}

func TestGrantOfARepositoryLeavesItsHooksProtected(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is missing")
	}
	withEachLayerSet(t, func(m *machine) {
		repository := m.Workspace + "/.git"
		hooks := repository + "/hooks"
		m.put(m.Workspace+"/package/file", hooks+"/README")
		m.outsideSandbox("git init -q; git add .; git commit -qm first; git worktree add -q ../linked")
		m.Write = []string{repository}
		for _, m.Workspace = range []string{m.Workspace + "/package", m.home + "/linked"} {
			m.allows("echo x >new; git add new; git commit -qm second")

			script := "echo $PWD >" + hooks + "/pre-push"
			if m.hasMounts {
				m.refuses(script, write(hooks+"/pre-push", hooks))
				continue
			}
			_, report, err := m.run(script)
			require.NoError(m, err)
			assert.Equal(m, []string{hooks}, report.Changed)
		}
	})
}

func TestCommandCannotWidenTheNextOnesSandbox(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		theirs := m.home + "/other/.git"
		m.put(theirs+"/worktrees/w/gitdir", theirs+"/refs/main", m.home+"/docs/notes")
		m.Env = append(m.Env, "GOCACHE="+m.Workspace+"/cache")

		m.allows("ln -s ../docs cache; echo gitdir: " + theirs + "/worktrees/w >.git")
		m.refuses("echo x >"+theirs+"/refs/main", write(theirs+"/refs/main", theirs+"/refs/main"))
		m.refuses("echo x >cache/notes", write(m.home+"/docs/notes", m.home+"/docs/notes"))

		m.outsideSandbox("mkdir -p g/worktrees/w; echo $PWD/.git >g/worktrees/w/gitdir; ln -s ~/docs g/refs; echo gitdir: g/worktrees/w >.git")
		m.refuses("echo x >g/refs/notes", write(m.home+"/docs/notes", m.home+"/docs/notes"))
	})
}

func TestProgramThatCannotRunIsAnError(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		p, err := newProfile(m.Request, m.layers)
		require.NoError(m, err)

		_, _, err = p.run(Program{Path: m.root + "/none", Args: []string{"none"}, Dir: m.Workspace}, selfTestLimit)
		assert.EqualError(m, err, "no such file or directory")
		_, _, err = p.run(Program{Path: "/bin/sh", Args: []string{"sh"}, Dir: m.root + "/none"}, selfTestLimit)
		assert.ErrorContains(m, err, "cannot set up the sandbox: chdir")
	})
}
