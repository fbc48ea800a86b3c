package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

// dispensable are parts of the paths that tools try to write to, and do without.
var dispensable = []string{
	"/go/telemetry/", "/__pycache__/", "/hsperfdata_", "/.global-cache", "/.cargo/.package-cache",
	"/.node_repl_history", "/.python_history", "/.lesshs", "/.wget-hsts/", "/_tmp_",
}

// watchFile refuses and names what the profile does not allow. For what the other layers
// let pass, such as making a new setting, that stops a mistake but not a program that races
// the broker. It also makes the allowed calls that those layers would refuse.
func (b *broker) watchFile(c call, f fileCall) {
	if b.plainlyAllowed(c, f) {
		b.proceed(c)
		return
	}
	targets := make([]string, len(f.paths))
	for i, args := range f.paths {
		path := c.absolute(b.readPath(c, args))
		b.premade.reveal(func(folder string) bool { return paths.Inside(filepath.Dir(path), folder) }) // it counts on the folder after all
		if targets[i] = c.locate(path, f.follows(c, i)); targets[i] == "" {
			b.leaveToKernel(c, f)
			return
		}
	}
	if f.reads(c) {
		b.watchRead(c, f, targets[0])
	} else {
		b.watchWrite(c, f, targets)
	}
}

// leaveToKernel is for a call whose target is unknown.
func (b *broker) leaveToKernel(c call, f fileCall) {
	if f.effect == truncates && b.kernelWouldRefuse(c, f, nil) {
		b.finish(c, unix.ENOENT)
	} else {
		b.proceed(c)
	}
}

// readPath returns a path as the caller gave it, and the descriptor from which it starts, or AT_FDCWD.
func (b *broker) readPath(c call, args pathArgs) (from int32, path string) {
	from = unix.AT_FDCWD
	if args.folder != cwd {
		from = int32(c.args[args.folder])
	}
	if args.path != byDescriptor && c.args[args.path] != 0 {
		path = string(c.readString(c.args[args.path], b.pathBuffer[:]))
	}
	return from, path
}

// wouldPoint reports whether a file at the path would send Git, and the next command's sandbox, to another repository.
func (b *broker) wouldPoint(path string) bool {
	folder, isGit := strings.CutSuffix(path, "/.git")
	return isGit && slices.Contains(b.Profile.folders, folder) && !slices.Contains(b.Profile.granted, path)
}

func (b *broker) watchWrite(c call, f fileCall, targets []string) {
	switch target := targets[0]; {
	case isTerminal(target) && f.effect == opens:
		b.openTerminal(c, target, f.flagsOf(c))
		return
	case f.effect == makesFolder && b.premade.make(target, c.mode(f.value())):
		b.finish(c, nil)
		return
	case processOf(target) != 0:
		b.noteTelltale(c, target)
		b.writeToProcess(c, f, target)
		return
	}
	refused := slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return b.allows(c, f, target, targets) })
	switch {
	case len(refused) > 0 && b.rewritesUnchanged(c, f, targets):
		b.perform(c, fileCall{effect: removes}, targets[:1])
	case len(refused) > 0:
		b.refuseWrite(c, f, targets, refused)
	case slices.ContainsFunc(targets, b.Profile.isSingle) || b.kernelWouldRefuse(c, f, targets):
		b.perform(c, f, targets)
	default:
		b.proceed(c)
	}
}

// allows reports whether the call may do its part to one of its targets.
func (b *broker) allows(c call, f fileCall, target string, targets []string) bool {
	p, kind := b.Profile, fileType(target)
	makesFile := f.effect == opens && kind == 0 || f.effect == makesSpecial || len(targets) > 1 && fileType(targets[0]) != unix.S_IFDIR
	switch {
	case slices.Contains(devices, target) || isTerminal(target) && b.ownsTerminal(c, target):
		return true
	case b.wouldPoint(target) && makesFile, f.effect == renames && p.holdsProtected(target):
		return false
	case p.isSingle(target):
		return f.effect != makesSpecial
	case f.effect == links && target == targets[0]:
		return !paths.InsideAny(target, p.hidden) // the kernel refuses others as of another disk, and programs then copy
	case f.effect < makesFolder && kind != 0:
		return p.mayWrite(target)
	}
	return p.mayChange(target)
}

// rewritesUnchanged reports whether the call renames a draft over a protected file that has the same
// bytes, as "git branch -d" does with the config. Removing the draft then comes to the same.
func (b *broker) rewritesUnchanged(c call, f fileCall, targets []string) bool {
	if f.effect != renames || f.flagsOf(c) != 0 || withoutDraftSuffix(targets[0]) != targets[1] ||
		!slices.Contains(b.Profile.guarded, targets[1]) || paths.InsideAny(targets[1], b.Profile.hidden) {
		return false
	}
	draft := readStart(targets[0], maxComparedBytes)
	return draft != "" && len(draft) < maxComparedBytes && draft == readStart(targets[1], maxComparedBytes)
}

// refuseWrite names only a call that would have worked outside, and fails any other as it would have there.
func (b *broker) refuseWrite(c call, f fileCall, targets, refused []string) {
	if err := f.ownFault(c, targets); err != nil {
		b.finish(c, err)
		return
	}
	for _, target := range refused {
		refusal := Refusal{Write, target, b.Profile.needToWrite(target, f.change(target, targets))}
		switch {
		case b.wouldPoint(target) && fileType(target) == 0:
			refusal.Need = Write + ":" + target
		case f.effect == renames && b.Profile.mayChange(target), isTerminal(target):
			refusal.Need = "" // it holds several things that are protected
		}
		if !slices.ContainsFunc(dispensable, func(part string) bool { return strings.Contains(target+"/", part) }) {
			b.add(refusal)
		}
		if f.effect == makesFolder {
			noteRefusedFolder(target)
		}
	}
	b.finish(c, unix.EACCES)
}

func (f fileCall) change(target string, targets []string) change {
	switch kind := fileType(targets[0]); {
	case f.effect == makesFolder:
		return changesNewFolder
	case f.effect == makesSpecial, f.effect == renames && kind != unix.S_IFREG:
		return changesParent
	case f.effect < makesFolder && fileType(target) != 0:
		return changesContent
	}
	return changesEntry
}

// ownFault returns why the call would fail without a sandbox too, as far as existence and permissions go.
func (f fileCall) ownFault(c call, targets []string) error {
	first, last, flags := targets[0], targets[len(targets)-1], f.flagsOf(c)
	creates := f.effect == opens && flags&unix.O_CREAT != 0
	makes := f.effect == makesFolder || f.effect == makesSpecial || f.effect == links ||
		creates && flags&unix.O_EXCL != 0 || f.effect == renames && flags&unix.RENAME_NOREPLACE != 0
	switch kind := fileType(first); {
	case makes && fileType(last) != 0:
		return unix.EEXIST
	case kind == 0 && (len(targets) > 1 || !makes && !creates):
		return unix.ENOENT
	case f.effect == removes && kind == unix.S_IFDIR && flags&unix.AT_REMOVEDIR == 0,
		f.effect == renames && kind != unix.S_IFDIR && fileType(last) == unix.S_IFDIR,
		f.effect == opens && kind == unix.S_IFDIR && flags&unix.O_TMPFILE != unix.O_TMPFILE:
		return unix.EISDIR
	case f.effect == removes && hasEntries(first):
		return unix.ENOTEMPTY
	case f.effect <= truncates && kind != 0:
		return unix.Access(first, unix.W_OK)
	case f.effect < makesFolder && kind != 0:
		return nil
	}
	return unix.Access(filepath.Dir(last), unix.W_OK)
}

func hasEntries(path string) bool {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1) // an empty folder is an error
	return len(names) > 0
}

// holdsProtected reports whether moving a folder would take something protected out of its place.
func (p *Profile) holdsProtected(folder string) bool {
	return holdsAny(folder, p.readOnly) || holdsAny(folder, p.hidden)
}
