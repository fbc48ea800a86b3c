package pty

// maxReports is room for two reports of the largest environment that a command
// could be started with. Beyond it nothing is carried.
const maxReports = 8 << 20

// Carried returns the last directory and all the exported variables of a shell
// that was started with Carry and has exited by itself, without those that it
// keeps for itself, such as PWD and SHLVL. It is false for any other, and for one
// that replaced itself by exec or is not a POSIX shell. It works after Close too.
func (t *Terminal) Carried() (dir string, env []string, ok bool) {
	exit := t.Exit()
	if t.carrier == nil || exit == nil || exit.Signal != "" {
		return "", nil, false
	}
	dir, env, ok = t.carrier.state()
	if ok && t.box != nil {
		env = t.box.Profile.RestoreTemp(env, t.carrier.env)
	}
	return dir, env, ok
}
