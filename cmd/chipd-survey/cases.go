package main

import (
	"fmt"
	"time"
)

// The states of a working task.
const (
	running      = "running"
	asking       = "asking"
	askingSecret = "asking for a secret"
	ready        = "ready"
	readyAtURL   = "ready at a URL"
	watching     = "watching"
)

type group struct {
	name  string
	cases []surveyCase
}

// surveyCase is a command, and all the states but running that it should go through.
type surveyCase struct {
	command string
	steps   []step
	byModel bool // in place of steps: a prompt is allowed, but the model's wait must last to the exit

	keyPause time.Duration // if not zero, answers are typed key by key

	// These run beside chipd. The case is skipped if the first fails.
	needs, setUp, tearDown string
}

type step struct {
	state  string
	text   string // a pattern for the prompt's text, or else the output
	answer string // what is then typed
	change string // or run beside chipd
}

func try(command string, steps ...step) surveyCase { return surveyCase{command: command, steps: steps} }

func (c surveyCase) needing(check string) surveyCase {
	c.needs = check
	return c
}

func asks(text, answer string) step    { return step{state: asking, text: text, answer: answer} }
func exits(code int, text string) step { return step{state: fmt.Sprint("exit ", code), text: text} }
func is(state, text string) step       { return step{state: state, text: text} }

func (s step) then(change string) step {
	s.change = change
	return s
}

var (
	done  = exits(0, "")
	gotIt = exits(0, "got=it")
)

const (
	repository = `git init -q; git config user.name n; git config user.email n@example.com; git add site; git commit -qm first; `
	// relay runs a command on a second terminal, as sudo does with use_pty.
	relay    = `script -qec `
	canSudo  = `sudo -n true`
	gradle   = `cd gradle; gradle --no-daemon --offline `
	breakTS  = `echo 'export const answer: number = "";' >ts/main.ts`
	editMain = `echo 'console.log("edited");' >site/main.js`
)

var groups = []group{
	{"questions", []surveyCase{
		try(`read -p 'Name: ' a; echo got=$a`, asks("Name:", "it\r"), gotIt),
		try(`read -t 600 -p 'Press Enter' a; echo got=$a`, asks("Press Enter", "it\r"), gotIt),
		try(`read -n 2 -p 'Keys ' a; echo got=$a`, asks("Keys", "it"), gotIt),
		try(`read -e -p 'Name: ' a; echo got=$a`, asks("Name:", "it\r"), gotIt),
		try(`select a in it; do echo got=$a; break; done`, asks(`#\?`, "1\r"), gotIt),
		try(`sleep 8; dash -c 'read a; echo got=$a'`, asks("", "it\r"), gotIt),
		try(`timeout 60 head -n 1; echo got=it`, asks("", "it\r"), gotIt),
		try(`cat`, asks("", "\x04"), done),
		try(`rm -i server.js`, asks("remove", "y\r"), done),
		try(`cp -i server.js ask.mjs`, asks("overwrite", "y\r"), done),
		try(repository+editMain+`; git add -p`, asks("Stage this hunk", "y\r"), done),
		try(repository+`git clean -i`, asks("What now", "q\r"), done),
		try(`mkdir new; cd new; npm init`, asks("package name", "x\r"), asks("version", "\x03"), exits(0, "canceled")),
		try(`python -c 'print("got=" + input("Name: "))'`, asks("Name:", "it\r"), gotIt),
		try(`python -q`, asks(">>>", "exit()\r"), done),
		try(`python -m pdb forward.py`, asks(`\(Pdb\)`, "p 1\r"), asks(`\(Pdb\)`, "q\r"), done),
		try(`perl -e '$| = 1; print "Name: "; print "got=", scalar <STDIN>'`, asks("Name:", "it\r"), gotIt),
		try(`java Ask.java 'Name: '`, asks("Name:", "it\r"), gotIt),
		try(`java Ask.java`, asks("", "it\r"), gotIt),
		try(`sqlite3`, asks("sqlite>", ".quit\r"), done),
		try(`node`, asks(">", ".exit\r"), done),
		try(`node ask.mjs readline`, asks("Name:", "it\r"), gotIt),
		try(`node ask.mjs lines`, asks("Name:", "it\r"), gotIt),
		try(`node ask.mjs inquirerInput`, asks("Name of the token", "it\r"), gotIt),
		try(`node ask.mjs inquirerSelect`, asks("Which token", "\r"), exits(0, "got=red")),
		try(`node ask.mjs inquirerConfirm`, asks("Store the password", "y\r"), exits(0, "got=true")),
		try(`node ask.mjs clackText`, asks("Which one", "it\r"), gotIt),
		try(`node ask.mjs clackSelect`, asks("Which one", "\r"), exits(0, "got=red")),
		try(`node ask.mjs promptsText`, asks("Which one", "it\r"), gotIt),
		try(`node ask.mjs enquirerSelect`, asks("Which one", "\r"), exits(0, "got=red")),
		try(`less server.js`, asks("", "q"), done),
		try(`nano server.js`, asks("", "\x18"), done),
		try(`echo 'password: x' >settings; vi settings`, asks("", ":q\r"), done).needing("command -v vi"),
		try(`whiptail --yesno Sure 8 30`, asks("", "\r"), done),
		try(relay+`'read -p "Name: " a; echo got=$a' /dev/null`, asks("Name:", "it\r"), gotIt),
		try(`sudo bash -c 'read -p "Name: " a; echo got=$a'`, asks("Name:", "it\r"), gotIt).needing(canSudo),
		try(`cd nx; NX_TUI=true nx run-many -t test`, asks("", "q"), exits(1, "")),
	}},
	{"secrets", secrets},
	{"secrets typed key by key", atEachSpeed(secrets)},
	{"look-alikes", []surveyCase{
		try(`printf 'Continue? '; sleep 3`, done),
		try(`printf 'Password: '; timeout 3 sh -c 'while :; do :; done'`, exits(124, "")),
		try(`sleep 3 | rm -i server.js`, done),
		try(`node ask.mjs ora`, done),
		try(`node ask.mjs clackSpinner`, done),
		try(`node ask.mjs progress`, done),
		try(`node ask.mjs readlineThenWork 'Status: '`, asks("Name:", "it\r"), done),
		try(`node ask.mjs linesThenWork 'Installing... '`, asks("Name:", "it\r"), done),
		try(`node ask.mjs briefThenWork 'Installing: '`, done),
		try(`head -c 300 /dev/zero | pv -L 100 >/dev/null`, done),
		try(`tail -f server.js`, is(running, "crashed")),
		try(`watch date`, is(running, "Every")),
		try(`top -n 3`, done),
		try(`timeout 4 top -n 1 >/dev/null; echo $?`, exits(0, "^0$")),
		try(relay+`'printf "Unpacking... "; sleep 3' /dev/null`, done),
		try(`sudo sh -c 'printf "Unpacking... "; sleep 3'`, done).needing(canSudo),
		try(`python forward.py`, done),
		try(gradle+`slow`, exits(1, "it broke")),
		try(gradle+`slow 2>&1 | tail -n 20`, exits(0, "it broke")),
		try(`cd nx; nx run-many -t test`, exits(1, "broken")),
		try(`cd vitest; vitest run`, exits(0, "1 passed")),
		try(`java Reload.java`, done),
		try(`echo 'Watching for file changes.'; sleep 4`, done),
		try(`echo 'Listening on port 4711, http://localhost:4711'; sleep 3`, done),
		try(`node --inspect=127.0.0.1:0 -e 'setTimeout(() => {}, 3000)'`, done),
		try(`node server.js 'no word of it'`, is(running, "no word")),
	}},
	{"look-alikes that only a model's wait is spared", []surveyCase{
		{command: `node ask.mjs briefThenWork 'Status: '`, byModel: true},
		{command: relay + `'printf "Status: "; sleep 3' /dev/null`, byModel: true},
		{command: `sudo sh -c 'printf "Status: "; sleep 3'`, byModel: true, needs: canSudo},
	}},
	{"servers", []surveyCase{
		try(`cd site; vite --host 127.0.0.1`, is(readyAtURL, "Local")),
		try(`cd site; esbuild main.js --outdir=out --serve=127.0.0.1:0`, is(readyAtURL, "Local")),
		try(`python -m http.server --bind 127.0.0.1 0`, is(readyAtURL, "Serving")),
		try(`node server.js 'Listening on port PORT'`, is(ready, "Listening")),
		try(`node server.js 'server started at 127.0.0.1:PORT' | cat`, is(ready, "started")),
		try(`node --watch server.js http://localhost:PORT`,
			is(readyAtURL, "").then("touch crash"), is(watching, "crashed").then("rm crash; echo >>server.js"), is(readyAtURL, "")),
		try(`nodemon server.js 'port PORT'`,
			is(ready, "").then("touch crash"), is(watching, "crashed").then("rm crash; echo >>server.js"), is(ready, "")),
	}},
	{"watchers", []surveyCase{
		try(`cd vitest; vitest`, is(watching, "1 passed").then(`sed -i s/toBe.42/toBe\(41/ vitest/*.mjs`), is(watching, "1 failed")),
		try(`cd jest; jest --watchAll`, is(watching, "1 passed").then(`sed -i s/toBe.42/toBe\(41/ jest/*.js`), is(watching, "1 failed")),
		try(`cd ts; tsc --watch`, is(watching, "Found 0 errors").then(breakTS), is(watching, "Found 1 error")),
		try(`node --watch site/main.js`, is(watching, "survey").then(editMain), is(watching, "edited")),
		try(`node --watch --test site/main.js`, is(watching, "survey").then(editMain), is(watching, "edited")),
		try(`nodemon site/main.js`, is(watching, "survey").then(editMain), is(watching, "edited")),
		try(`cd site; vite build --watch`, is(watching, "built in").then(`echo '(' >site/main.js`), is(watching, "(?i)error")),
		try(`cd site; echo '(' >main.js; vite build --watch`, is(watching, "(?i)error")),
		try(`esbuild site/main.js --watch`, is(watching, "survey").then(editMain), is(watching, "edited")),
	}},
}
