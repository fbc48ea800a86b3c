package pty

// modes are the settings of a terminal that chipd goes by.
type modes struct {
	lines bool // the kernel edits a line, and delivers it whole
	echo  bool
	eof   byte // the key
	// emulated says that the shell turns line mode off for all its programs, and edits lines itself, as Git Bash does.
	emulated bool
}

// hidesInput is how a program asks for a password.
func (m modes) hidesInput() bool { return m.lines && !m.echo }
