package sandbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withBroker(t *testing.T, test func(m *machine)) {
	withEachLayerSet(t, func(m *machine) {
		if !m.hasBroker {
			m.Skip("without the layer seccomp nothing is named")
		}
		test(m)
	})
}

// worksAsAdvised requires that a script fails, and succeeds with the needs of its report, which it returns.
func (m *machine) worksAsAdvised(script string) (advised string) {
	m.Helper()
	before := m.Request
	defer func() { m.Request = before }()
	output, report, err := m.run(script)
	require.ErrorIs(m, err, errFailed, "%s\n%s", script, output)
	m.Write, m.Network = nil, false
	for _, need := range report.Needs {
		if path, isWrite := strings.CutPrefix(need, "write:"); isWrite {
			m.Write = append(m.Write, path)
		} else {
			m.Network = true
		}
	}
	m.allows(script)
	return strings.ReplaceAll(strings.Join(report.Needs, " "), m.home, "~")
}

func TestAdviceWorksOnTheFirstTry(t *testing.T) {
	withBroker(t, func(m *machine) {
		m.put(m.home+"/notes", m.home+"/old", m.home+"/.tool/a/file", m.home+"/.config/other/file", m.home+"/docs/file")
		if !m.hasMounts {
			m.refuses("ln -s notes ~/link", Refusal{Write, m.home + "/link", ""}) // a grant would open chipd's own folder
			m.Private = nil
		}
		for script, advised := range map[string]string{
			"echo x >~/.newrc; chmod 600 ~/.newrc; cat ~/.newrc":           "write:~/.newrc",
			"echo x >~/.toolrc.lock; mv ~/.toolrc.lock ~/.toolrc":          "write:~/.toolrc",
			"echo x >draft; mv draft ~/.moved":                             "write:~/.moved",
			"rm ~/old":                                                     "write:~/old",
			"mkdir ~/.new ~/.new/a; echo x >~/.new/a/b":                    "write:~/.new/",
			"echo x >~/.tool/a/file; mkdir ~/.tool/b":                      "write:~/.tool",
			"echo x >~/.config/other/file; touch ~/.config/other/b":        "write:~/.config/other",
			"mktemp -d ~/docs/XXXXXX":                                      "write:~/docs",
			"cp -R ~/docs ~/copy; test -f ~/copy/file":                     "write:~/copy/",
			"test -d ~/.once || mkdir ~/.once ~/.once/bin; ls ~/.once/bin": "write:~/.once/",
			"echo x >~/notes.db; echo x >~/notes.db-journal":               "write:~/notes.db",
			"try serve ~/docs/socket":                                      "write:~/docs",
			"try datagram":                                                 "network",
			"ln -s notes ~/link":                                           "write:~",
			"touch ~/a ~/b ~/c ~/d ~/e":                                    "write:~",
			"mkdir .vscode; echo x >.vscode/tasks.json":                    "write:~/project/.vscode",
		} {
			assert.Equal(m, advised, m.worksAsAdvised(script), script)
		}
	})
}

func TestGrantOfOneNewFileOpensNothingBesideIt(t *testing.T) {
	withBroker(t, func(m *machine) {
		m.put(m.home + "/.bashrc")
		m.Write, m.Private = []string{m.home + "/.bash"}, nil

		m.allows("echo x >~/.bash")
		m.refuses("echo x >~/.bashrc", write(m.home+"/.bashrc", m.home+"/.bashrc"))
		m.refuses("ln -s .bashrc ~/.bash.new", write(m.home+"/.bash.new", m.home))
		m.refuses("ln -s .bashrc link; try rename link ~/.bash")
	})
}

func TestRefusalIsNamedAfterAChangeOfDirectoryAndBehindALink(t *testing.T) {
	withBroker(t, func(m *machine) {
		m.put(m.home+"/docs/file", m.home+"/dotfiles/logins")
		m.outsideSandbox("ln -s dotfiles/logins ~/.git-credentials")

		m.refuses("echo x >file; cd ~/docs; echo x >file", write(m.home+"/docs/file", m.home+"/docs/file"))
		m.refuses("cat ~/.git-credentials", read(m.home+"/dotfiles/logins", m.home+"/dotfiles/logins"))
	})
}

func TestGrantedFolderIsThereForACommandThatDoesNotMakeIt(t *testing.T) {
	withBroker(t, func(m *machine) {
		m.refuses("mkdir ~/a || mkdir ~/b", write(m.home+"/a", m.home+"/a/"), write(m.home+"/b", m.home+"/b/"))
		m.Write = []string{m.home + "/a/", m.home + "/b/", m.home + "/c/"}

		m.allows("echo x >~/a/file; cp README ~/c")

		assert.Equal(m, ".local\na\nb\nc\nproject\n", m.outsideSandbox("ls -A ~"))
		assert.FileExists(m, m.home+"/c/README")
	})
}

func TestRootFolderIsNeverAdvised(t *testing.T) {
	p := &Profile{layers: candidates[0], user: user{home: "/home/me"}}

	assert.Empty(t, p.needToWrite("/link", changesParent))
	assert.Equal(t, "write:/made-up/", p.needToWrite("/made-up", changesNewFolder))
}

func TestAdviceIncludesWhatWasGiven(t *testing.T) {
	withBroker(t, func(m *machine) {
		m.put(m.home+"/a/file", m.home+"/b/file")
		m.Write, m.Network = []string{m.home + "/a"}, true

		assert.Equal(m, "network write:~/a write:~/b", m.worksAsAdvised("touch ~/a/new ~/b/new"))
	})
}

func TestHiddenCredentialIsNamedAndDoesNotLookMissing(t *testing.T) {
	withBroker(t, func(m *machine) {
		m.put(m.home+"/.config/gh/hosts.yml", m.home+"/.ssh/key.pub")

		login := "if test -f ~/.config/gh/hosts.yml; then cat ~/.config/gh/hosts.yml; else echo not logged in; fi"
		assert.Equal(m, "network write:~/.config/gh", m.worksAsAdvised(login))
		assert.Equal(m, "write:~/.ssh", m.worksAsAdvised("ls ~/.ssh"))
		assert.Equal(m, "write:~/.ssh", m.worksAsAdvised("cd ~/.ssh; cat key.pub"))
	})
}

func TestPushToARepositoryBesideTheWorkspaceIsToldThatRepository(t *testing.T) {
	needs(t, "git")
	withBroker(t, func(m *machine) {
		m.outsideSandbox("git init -q; git add .; git commit -qm first; git init -q --bare ../remote.git")

		assert.Equal(m, "write:~/remote.git", m.worksAsAdvised("git push -q ../remote.git HEAD:refs/heads/main"))
	})
}

func TestSigningWithGPGIsToldOneNeed(t *testing.T) {
	needs(t, "git", "gpg", "gpg-agent", "gpgconf")
	withBroker(t, func(m *machine) {
		defer m.outsideSandbox("gpgconf --kill gpg-agent") // that of the scratch home folder, which the next line starts
		m.outsideSandbox("git init -q; git add .; gpg -q --batch --passphrase '' --quick-gen-key 'a <a@example.com>' ed25519")

		assert.Equal(m, "write:~/.gnupg", m.worksAsAdvised("git commit -qS -m signed"))
	})
}
