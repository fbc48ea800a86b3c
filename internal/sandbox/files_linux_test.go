package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		m.refuses("echo x >../new", write(m.home+"/new", m.home+"/new"))
		m.refuses("mkdir -p ~/.tool/cache", write(m.home+"/.tool", m.home+"/.tool/"))
		m.refuses("rm ~/notes", write(file, file))
		m.refuses("mv ~/notes .", write(file, file))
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
		m.refuses("echo x >~/outer", write(m.home+"/outer", m.home+"/outer"))
	})
}

func TestReportIsBoundedAndLeavesOutNoise(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home+"/.config/go/telemetry/local/weekends", m.home+"/lib/a.py")
		m.allows("touch ~/.config/go/telemetry/local/count || mkdir ~/lib/__pycache__ || true")

		var first []Refusal
		for i := range maxRefusals {
			first = append(first, write(fmt.Sprint(m.home, "/", i), fmt.Sprint(m.home, "/", i)))
		}
		m.refuses("touch ~/0 ~/0 $(seq -f ~/%g 100)", first...)
	})
}

func TestPrivateFoldersAndCredentialsCannotBeRead(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home+"/.ssh/id", m.home+"/.git-credentials", m.home+"/.gitconfig")
		require.NoError(m, os.Symlink(".ssh", m.home+"/keys"))

		key, tokens := m.home+"/.ssh/id", m.home+"/.git-credentials"
		m.refuses("grep original "+m.private+"/record", Refusal{Read, m.private + "/record", ""})
		m.refuses("grep original ~/.ssh/id", read(key, m.home+"/.ssh"))
		m.refuses("grep original ~/keys/id", read(key, m.home+"/.ssh"))
		m.refuses("grep original ~/.git-credentials", read(tokens, tokens))
		for _, path := range []string{m.private + "/record", key, tokens} {
			m.refuses("grep original " + unseen(path))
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
		m.refuses("mv .config moved", Refusal{Write, m.home + "/.config", ""})
		m.refuses("mv " + unseen(m.home+"/.config") + " moved")
		m.refuses("grep original " + unseen(m.private+"/record"))
	})
}

func TestHooksAndSettingsAreReadOnlyOrTheirChangeIsReported(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		hooks, config, settings := m.Workspace+"/.git/hooks", m.Workspace+"/.git/config", m.Workspace+"/.vscode"
		m.put(hooks+"/pre-commit", config, settings+"/tasks.json")

		if !m.hasMounts {
			_, report, err := m.run("echo replaced >" + unseen(hooks+"/pre-commit") + "; echo >" + unseen(config) + "; cat .vscode/tasks.json")
			require.NoError(m, err)
			assert.Equal(m, []string{config, hooks}, report.Changed)
			m.put(hooks+"/pre-commit", config)
		}
		if !m.hasMounts && !m.hasBroker {
			return
		}
		m.refuses("echo x >.git/hooks/pre-push", write(hooks+"/pre-push", hooks))
		m.refuses("touch .git/config.lock; mv .git/config.lock .git/config", write(config, config))
		m.refuses("cd .vscode; echo x >tasks.json", write(settings+"/tasks.json", settings))
		m.refuses("mv .git moved", Refusal{Write, m.Workspace + "/.git", ""})
		if m.hasMounts {
			m.refuses("mv " + unseen(m.Workspace+"/.git") + " moved")
			m.refuses("echo x >" + unseen(config))
		}
		m.refuses("try unmount .git/hooks")
		m.refuses("try make-writable .git/hooks")
		m.refuses(`unshare --user --keep-caps --mount --propagation unchanged "$TEST" try make-writable .git/hooks`)
		m.assertUntouched(hooks+"/pre-commit", config, settings+"/tasks.json")

		m.Write = []string{hooks}
		m.allows("echo x >.git/hooks/pre-push")
		m.refuses("echo x >.git/config", write(config, config))
	})
}

func TestCommandCannotWidenTheNextOnesSandbox(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		theirs := m.home + "/other/.git"
		m.put(theirs+"/worktrees/w/gitdir", theirs+"/refs/main", m.home+"/docs/notes")
		m.Env = append(m.Env, "GOCACHE="+m.Workspace+"/cache")

		m.allows("ln -s ../docs cache; echo gitdir: " + theirs + "/worktrees/w >" + unseen(m.Workspace+"/.git"))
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
		assert.EqualError(m, err, "no such file or directory")
	})
}
