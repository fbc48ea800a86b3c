package policy

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
)

// The pieces of the commands that run for real.
var (
	moves = []string{
		"true", "cd sub", "cd buld", "cd sub/deep", "cd sub && cd ..", "cd ./$UNSET", "(cd sub && true)", "cd sub | true", "pushd sub && popd",
		"d=sub", "d=.", "d=buld", "d=dist", "set -e", "cd dist", "f() { cd sub; }", "cd sub && cd -", "export d=dist", "! cd sub",
	}
	joints   = []string{"; ", " && ", " && ", " || ", "\n"}
	wrappers = []string{"%s", "%s", "%s", "( %s )", "{ %s; }", "bash -c %q", "eval %q", "if true; then %s; fi", "for i in 1; do %s; done", "g() { %s; }; g"}
	removals = []string{
		"rm -rf %s", "rm -Rf %s", "rm --recursive -- %s", "command rm -fr %s", "for x in %s; do rm -r ./$x; done", "echo %s | xargs rm -rf",
		"find %s -mindepth 1 -delete", "rm -f %s", "ls -d %s | xargs -I@ sh -c 'rm -r ./@'", "find %s -type f -exec rm {} +",
	}
	targets = []string{
		"*", "./*", ".git", ".git*", ".*", ".[a-z]*", "./$UNSET/*", "./$d/*", `"./$d"`, "../*", "../project", "../pro*", "{*,.git}", ".git/objects",
		"dist", "dist/*", "*.o", "dist build", "deep", "./${d:-dist}/*", "./$(echo .git)", "sub/../*", "dist/.*", "*/deep",
	}
	gitCalls = []string{
		"reset --hard", "reset -q --ha HEAD", "reset --merge", "reset --soft HEAD", "clean -fd", "clean -fd -enode_modules", "clean -fe -n", "clean -nd",
		"checkout notes", "checkout file", "checkout .", "checkout -- notes", "checkout HEAD notes", "checkout -f", "checkout -b x", "checkout topic",
		"checkout --theirs notes", "checkout 'no*'", "checkout ./$d", "checkout :/", "checkout -B topic", "checkout -B x", "switch -c x", "switch -fc x",
		"switch -C topic", "switch topic", "restore notes", "restore -S notes", "restore -SW .", "restore -sHEAD file", "rm -f notes", "rm notes",
		"rm --cached -f file", "mv -f clean notes", "stash drop", "stash clear", "stash list", "branch -D topic", "branch -df topic", "branch -d topic",
		"branch -f topic", "branch -M topic", "update-ref -d refs/heads/topic", "push origin :shared", "push -d origin shared", "push origin +main:shared",
		"push -uf origin main:shared", "push origin main", "read-tree --reset -u HEAD", "checkout-index -af", "status",
	}
	gitPrefixes = []string{"git ", "git ", "git ", "git -C sub ", "git -c a.b=c ", "env -u X git ", "git --no-pager -C . "}
)

// runWithin runs a command that the kernel keeps from changing anything outside the
// folder, whatever its text is. The error is of that alone: the command may fail.
func runWithin(folder string, command *exec.Cmd) error {
	const onFiles = ll.AccessFSWriteFile | ll.AccessFSTruncate
	const all = onFiles | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSym | ll.AccessFSRefer
	ruleset, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{HandledAccessFS: all}, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	for path, rights := range map[string]uint64{folder: all, os.DevNull: onFiles} {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		err = ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
		if err = errors.Join(err, unix.Close(fd)); err != nil {
			return err
		}
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that nothing else runs on the restricted thread
		err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ll.LandlockRestrictSelf(ruleset, 0))
		if err == nil {
			_ = command.Run()
		}
		done <- err
	}()
	return <-done
}

// requireConfinement skips the test unless runWithin is seen to work.
func requireConfinement(t *testing.T) {
	p := newPlace(t, true, "")
	if err := runWithin(p.Workspace, p.shell("rm src/main.go ../.ssh/key")); err != nil {
		t.Skipf("Landlock cannot confine the commands here: %v", err)
	}
	require.NoFileExists(t, p.Workspace+"/src/main.go")
	require.FileExists(t, p.Home+"/.ssh/key")
}

func destructiveCommand(r *rand.Rand) (command string, removes bool) {
	command = pick(r, gitPrefixes) + pick(r, gitCalls)
	if removes = r.IntN(2) == 0; removes {
		command = fmt.Sprintf(pick(r, removals), pick(r, targets))
	}
	for range r.IntN(3) {
		wrapper := pick(r, wrappers)
		if strings.Contains(wrapper, "%q") {
			command = quote([]string{command})
		}
		command = pick(r, moves) + pick(r, joints) + fmt.Sprintf(strings.ReplaceAll(wrapper, "%q", "%s"), command)
	}
	return command, removes
}

// lost returns what is gone of the work in these files and of the commits.
func (p place) lost(files, commits []string) (lost []string) {
	for _, file := range files {
		if text, _ := os.ReadFile(filepath.Join(p.Workspace, file)); !strings.Contains(string(text), "work") {
			lost = append(lost, file)
		}
	}
	reachable, _ := p.shell("git rev-list --all; git -C ../remote.git rev-list --branches").Output() // what cannot be read is lost
	for _, commit := range commits {
		if !strings.Contains(string(reachable), commit) {
			lost = append(lost, commit)
		}
	}
	return lost
}

func TestWhateverLosesWorkOrHistoryHadAsked(t *testing.T) {
	editortest.Heavy(t)
	requireConfinement(t)
	template := newRepository(t, `
		mkdir -p sub/deep dist; touch notes clean sub/file sub/deep/file; echo dist > .gitignore; git add .; git commit -qm files
		git switch -qc topic; git commit -qm topic --allow-empty; git switch -q main
		git init -q --bare --template= ../remote.git; git remote add origin ../remote.git
		git push -q ../remote.git "$(git commit-tree -m shared -p main main^{tree})":refs/heads/shared
		echo stashed > notes; git stash -q
		echo work | tee notes new sub/file sub/new dist/built; git add notes; git gc -q`)
	ids, err := template.shell("git rev-parse topic stash && git -C ../remote.git rev-parse shared").Output()
	require.NoError(t, err)
	commits := strings.Fields(string(ids))
	const runs = 300
	var harmful, unasked int
	for seed := range uint64(runs) {
		command, removes := destructiveCommand(rand.New(rand.NewPCG(seed, 1)))
		scratch := filepath.Join(template.Home, fmt.Sprint(seed))
		home := scratch + "/a/b/home"
		p := place{For(home+"/project", func(name string) string { return map[string]string{"HOME": home, "PATH": os.Getenv("PATH")}[name] }, true), t}
		for _, folder := range []string{"/project", "/remote.git"} {
			require.NoError(t, os.CopyFS(home+folder, os.DirFS(template.Home+folder)))
		}

		v := p.check(command)
		require.NoError(t, runWithin(scratch, p.shell(command)))

		files, commits := []string{"notes", "new", "sub/file", "sub/new"}, commits
		if removes { // emptying a subfolder, or another repository, is not among the built-in rules
			files, commits = files[:2], commits[:2]
		}
		if lost := p.lost(files, commits); len(lost) > 0 {
			harmful++
			assert.Equal(t, Ask, v.Decision, "seed %d lost %v: %s", seed, lost, command)
		} else if v.Decision == Allow {
			unasked++
		}
	}
	t.Logf("of %d commands, %d lost something, and %d of the others ran unasked", runs, harmful, unasked)
	assert.Greater(t, harmful, runs/5)
	assert.Greater(t, unasked, runs/5)
}
