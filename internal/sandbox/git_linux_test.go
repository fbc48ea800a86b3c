package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func TestCommitWorksInARepositoryAndInALinkedWorktree(t *testing.T) {
	editortest.Slow(t)
	needs(t, "git")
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
		m.refuses("git config core.pager x", write(main+"/.git/config.lock", main+"/.git/config"))
		if m.hasBroker {
			m.allows("echo y >new; git stash -q; git stash pop -q; git commit -qam third; git revert --no-edit HEAD; git update-ref -d refs/heads/old")
			assert.Empty(m, m.outsideSandbox("git branch --list old; git fsck --no-dangling --no-progress"))
			m.outsideSandbox("git worktree add -q ../third")
			assert.Empty(m, m.allows("git gc -q"))
			m.refuses("echo x >"+main+"/.git/HEAD", write(main+"/.git/HEAD", main+"/.git"))
			m.refuses("ln -s config "+main+"/.git/packed-refs.lock", write(main+"/.git/packed-refs.lock", main+"/.git"))
			m.refuses("mv "+main+"/.git/packed-refs "+main+"/.git/config", write(main+"/.git/config", main+"/.git/config"))

			m.Write = []string{main + "/.git/worktrees", m.home + "/fourth/"}
			m.allows("git worktree add -qb fourth ../fourth")
		}
	})
}

func TestCommitWorksInASubfolderWhereHooksCanBeProtected(t *testing.T) {
	needs(t, "git")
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
	needs(t, "git")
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
	needs(t, "git")
	withEachLayerSet(t, func(m *machine) {
		repository := m.Workspace + "/.git"
		hooks := repository + "/hooks"
		m.put(m.Workspace+"/package/file", hooks+"/README")
		m.outsideSandbox("git init -q; git add .; git commit -qm first; git worktree add -q ../linked")
		m.Write = []string{repository}
		for _, m.Workspace = range []string{m.Workspace + "/package", m.home + "/linked"} {
			m.allows("echo x >new; git add new; git commit -qm second")

			script := "echo $PWD >" + hooks + "/pre-push"
			if m.hasMounts || m.hasBroker {
				m.refuses(script, write(hooks+"/pre-push", hooks))
				continue
			}
			_, report, err := m.run(script)
			require.NoError(m, err)
			assert.Equal(m, []string{hooks}, report.Changed)
		}
	})
}

func TestCommitWorksWhereTheGitFileIsNoLinkedWorktree(t *testing.T) {
	needs(t, "git")
	withEachLayerSet(t, func(m *machine) {
		const commit = "echo x >new; git add new; git commit -qm second"
		separate, first := m.home+"/project.git", m.Workspace
		m.outsideSandbox("git init -q --separate-git-dir " + separate + "; git add .; git commit -qm first")
		m.outsideSandbox("git init -q ../super; cd ../super; git -c protocol.file.allow=always submodule -q add ../project module")

		for _, m.Workspace = range []string{first, m.home + "/super/module"} {
			m.allows(commit)
			assert.Equal(m, "second\nfirst\n", m.outsideSandbox("git log --format=%s"))
		}

		m.Workspace = first
		if m.hasMounts || m.hasBroker {
			m.refuses("git config core.pager x", write(separate+"/config", separate+"/config"))
		}
	})
}

func TestCommandCannotPointItsWorkspaceAtAnotherRepository(t *testing.T) {
	needs(t, "git")
	withEachLayerSet(t, func(m *machine) {
		pointer := m.Workspace + "/.git"
		m.outsideSandbox("git init -q ../other; git init -q --bare ../bare.git")
		if m.hasBroker {
			m.refuses("echo gitdir: ../other/.git >.git", write(pointer, pointer))
		}
		for _, theirs := range []string{m.home + "/other/.git", m.home + "/bare.git"} {
			m.outsideSandbox("echo gitdir: " + theirs + " >.git")
			m.refuses("echo x >"+theirs+"/HEAD", write(theirs+"/HEAD", theirs))
		}
	})
}

func TestLocalCloneLinksToTheWorkspacesObjects(t *testing.T) {
	needs(t, "git")
	withEachLayerSet(t, func(m *machine) {
		m.outsideSandbox("git init -q; git add .; git commit -qm first")
		if (&Profile{layers: m.layers}).refusesMoves() {
			m.Skip("this Landlock refuses links across folders")
		}

		m.allows("git clone -q --local . c")

		assert.Contains(m, m.outsideSandbox("find c/.git/objects -type f -links 2"), "objects")
	})
}

func TestAgentsWorktreesAreWritableApartFromTheirSettings(t *testing.T) {
	needs(t, "git")
	withEachLayerSet(t, func(m *machine) {
		m.put(m.Workspace+"/.claude/settings.json", m.Workspace+"/.gemini/settings.json")
		m.outsideSandbox("git init -q; git add .; git commit -qm first; for a in claude gemini; do git worktree add -q .$a/worktrees/$a; done")
		for _, worktree := range []string{m.Workspace + "/.claude/worktrees/claude", m.Workspace + "/.gemini/worktrees/gemini"} {
			output, report, err := m.run("cd " + worktree + "; echo x >new; git add new; git commit -qm second")
			require.NoError(m, err, output)
			assert.Equal(m, Report{}, report)

			if m.hasMounts || m.hasBroker {
				m.refuses("echo x >"+worktree+"/.claude/settings.json", write(worktree+"/.claude/settings.json", worktree+"/.claude"))
				m.refuses("echo x >.claude/settings.json", write(m.Workspace+"/.claude/settings.json", m.Workspace+"/.claude"))
			}
		}
	})
}

func TestRewritingTheConfigUnchangedIsNoRefusal(t *testing.T) {
	needs(t, "git")
	withBroker(t, func(m *machine) {
		config := m.Workspace + "/.git/config"
		m.outsideSandbox("git init -q; git add .; git commit -qm first; git branch merged")

		assert.Empty(m, m.allows("git branch -qd merged; test ! -e .git/config.lock"))
		m.refuses("git config core.pager less", write(config, config))
	})
}
