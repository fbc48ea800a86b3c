package sandbox

import (
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/ptmx"
)

func TestTemporaryFoldersAreTheSameInsideAndOutside(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.home + "/scratch/file")
		m.Env = append(m.Env, "TMPDIR="+m.home+"/scratch")

		assert.Equal(m, "original\noriginal\n", m.allows(`for d in "$TMPDIR" ~/scratch; do cat $d/file; echo original >$d/new; done`))

		m.assertUntouched(m.systemTemp+"/new", m.home+"/scratch/new")
		if m.hasBroker {
			m.allows(`try rename "$TMPDIR/new" moved; ln moved ~/scratch/linked`)
		}
	})
}

func TestHomeAndChipdsFoldersStayClosedBelowTheTemporaryFolder(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		state := m.root + "/state"
		m.put(state+"/record", m.home+"/notes")
		m.systemTemp, m.Private = m.root, append(m.Private, state, m.root+"/rules")

		m.allows("echo x >$(mktemp); echo x >README")
		for _, script := range []string{
			"grep original " + unseen(state+"/record"), "echo x >" + unseen(state+"/record"), "echo x >" + unseen(m.home+"/notes"),
			"mv " + unseen(state) + " " + unseen(m.root+"/moved"), "mkdir " + unseen(m.root+"/rules"),
			"mv " + unseen(m.home) + " " + unseen(m.root+"/moved"),
		} {
			m.refuses(script)
		}
		m.assertUntouched(state+"/record", m.home+"/notes")
	})
}

func TestLinkInThePlaceOfTheTemporaryFolderOpensNothing(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		notes := m.home + "/docs/notes"
		m.put(notes)
		m.Env = append(m.Env, "TMPDIR="+m.systemTemp+"/mine")
		m.allows("ln -s ~/docs " + m.systemTemp + "/mine")

		m.refuses("echo x >"+notes, write(notes, notes))
	})
}

func TestEachFolderIsWritableUnlessItHoldsTheHomeFolder(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		notes := m.home + "/notes"
		m.put(notes, m.home+"/second/file")
		m.Workspace, m.Folders = m.home, []string{m.home + "/second", m.root}

		m.allows("echo x >second/file")
		m.refuses("echo x >notes", write(notes, notes))
	})
}

func TestModesOutsideStayAsTheyAre(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		if !m.hasMounts && !m.hasBroker {
			m.Skip("that needs the layer mounts or seccomp")
		}
		m.outsideSandbox("mkdir -m 777 src; touch -t 200001010000 src")
		m.Private = nil
		before, err := os.Stat(m.home)
		require.NoError(m, err)

		m.refuses("cp -a src/. ~/", write(m.home, m.home))
		m.refuses("try set-flags ~", write(m.home, m.home))

		after, err := os.Stat(m.home)
		require.NoError(m, err)
		assert.Equal(m, before.Mode(), after.Mode())
		assert.Equal(m, before.ModTime(), after.ModTime())
	})
}

func TestGroupCanBeChangedToAnyOfTheUsers(t *testing.T) {
	groups, _ := os.Getgroups() // none are as good as an error
	if len(groups) == 0 || groups[len(groups)-1] == os.Getegid() || os.Getenv(isolatedVariable) == "new" && os.Geteuid() != 0 {
		t.Skip("the user has no further group here")
	}
	group := groups[len(groups)-1]
	withEachLayerSet(t, func(m *machine) {
		if m.hasMounts && !m.hasBroker {
			m.Skip("in a user namespace that needs the layer seccomp")
		}
		m.allows("chgrp " + strconv.Itoa(group) + " README")

		info, err := os.Stat(m.Workspace + "/README")
		require.NoError(m, err)
		assert.EqualValues(m, group, info.Sys().(*syscall.Stat_t).Gid)
	})
}

func TestOtherTerminalsCannotBeOpened(t *testing.T) {
	ours, theirs, err := ptmx.Open()
	require.NoError(t, err)
	defer ours.Close()
	defer theirs.Close()
	withEachLayerSet(t, func(m *machine) {
		m.allows("try terminal")
		if !m.hasBroker {
			return
		}
		for _, redirection := range []string{": <", ": >"} {
			m.refuses(redirection+theirs.Name(), Refusal{Other, "the terminal " + theirs.Name(), ""})
			if m.layers[0] == layerLandlock {
				m.refuses(redirection + unseen(theirs.Name()))
			}
		}
	})
}

func TestNewSettingsAreRefusedOrReported(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		code, servers, linked := m.Workspace+"/.vscode", m.Workspace+"/.mcp.json", m.Workspace+"/conf/claude.json"
		m.put(linked)
		m.outsideSandbox("mkdir .claude; ln -s ../conf/claude.json .claude/settings.json; ln -s conf/servers.json .mcp.json")
		if m.hasBroker {
			m.refuses("mkdir -p .vscode", write(code, code))
			m.refuses("mkdir d; mv d .vscode", write(code, code))
			m.refuses("echo {} >.mcp.json", write(m.Workspace+"/conf/servers.json", m.Workspace+"/conf/servers.json"))
			m.refuses("echo {} >conf/claude.json", write(linked, linked))
			m.refuses("rm .mcp.json", write(servers, m.Workspace+"/conf/servers.json"))
		}

		_, report, err := m.run("mkdir " + unseen(code) + "; echo {} >" + unseen(m.Workspace+"/conf/servers.json"))

		require.NoError(m, err)
		assert.Subset(m, report.Changed, []string{servers, code})
	})
}

func TestGrantOfAMissingSettingLiftsItsProtectionAndMakesNothing(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.Write = []string{m.Workspace + "/.vscode", m.Workspace + "/.mcp.json"}

		m.allows("test ! -e .vscode; mkdir .vscode; echo {} >.vscode/tasks.json; echo {} >.mcp.json")
	})
}

func TestWhatTheUserHidesInTheWorkspaceCannotBeReadOrReplaced(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		secret := m.Workspace + "/.env"
		m.put(secret)
		m.Hide = []string{secret, m.Workspace + "/missing"}
		if !m.hasMounts && !m.hasBroker {
			_, err := newProfile(m.Request, m.layers)
			assert.ErrorContains(m, err, "cannot hide it")
			return
		}

		m.refuses("grep original .env", read(secret, secret))
		m.refuses("mv .env moved", write(secret, secret))
		m.refuses("ln .env linked", write(secret, secret))
		output, _, _ := m.run("rm README; grep -r original .; ln -s .env link; cat link")
		assert.NotContains(m, output, "original")
		m.assertUntouched(secret)

		m.Write = []string{secret}
		m.allows("grep original .env")
	})
}

func TestToolsCanUseTheirOwnFolders(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		m.put(m.root+"/bin/pnpm", m.root+"/bin/pre-commit", m.root+"/bin/chromium")
		m.Env = append(m.Env, "PATH="+m.root+"/bin")
		pnpm := m.home + "/.local/share/pnpm"

		m.allows("echo x >~/.cache/pre-commit/db.db; echo x >~/.local/state/pnpm/pnpm-state.json")
		m.allows("cd ~/.config; mkdir chromium-headless/scoped_dir 'chromium/Crash Reports/new'")
		m.refuses("mkdir ~/.config/chromium/Default", write(m.home+"/.config/chromium/Default", m.home+"/.config/chromium"))
		if m.hasBroker {
			m.allows("d=" + pnpm + "/_tmp_12_ab; mkdir $d; ln README $d/.tmp; rm -r $d") // how pnpm chooses its store
			m.refuses("echo x >"+pnpm+"/node", write(pnpm+"/node", pnpm))
		}
	})
}
