package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	// secret has no shape that masking would know, and shares no part with a reply or a record.
	secret = "zq vexing-jackdaw"
	// leakedPart is how many bytes of it, from anywhere in it, count as a leak.
	leakedPart = 4
)

// keyPauses are those of a script, of a quick typist, and of one for whom each key gets a new prompt.
var keyPauses = []time.Duration{time.Nanosecond, 60 * time.Millisecond, 600 * time.Millisecond}

var gotMasked = exits(0, `got=\[redacted\]`)

func asksSecret(text string) step {
	return step{state: askingSecret, text: text, answer: secret + "\r"}
}

// signing starts gpg's agent beforehand, so that its pinentry is no process of the task.
func signing(pinentry, agent string) surveyCase {
	c := try(`git commit -qS --allow-empty -m signed`, asksSecret("Passphrase"), done)
	c.setUp = repository + `mkdir -m 700 ~/.gnupg; echo "pinentry-program $(command -v ` + pinentry + `)" >~/.gnupg/gpg-agent.conf
		gpg --batch --pinentry-mode loopback --passphrase '` + secret + `' --quick-gen-key 'n <n@example.com>' ed25519
		gpgconf --` + agent + ` gpg-agent`
	c.tearDown = `gpgconf --kill gpg-agent`
	return c
}

var secrets = []surveyCase{
	try(`read -s -p 'Kennwort> ' a; echo got=$a`, asksSecret("Kennwort"), gotMasked),
	try(`read -t 5 -sp 'Password: ' a || read a; echo got=$a`, asksSecret("Password"), gotMasked),
	try(`read -p 'API key: ' a; echo got=$a`, asks("API key", secret+"\r"), gotMasked),
	try(`python -c 'import getpass; print("got=" + getpass.getpass())'`, asksSecret("Password"), gotMasked),
	try(`ssh-keygen -q -t ed25519 -f key`, asksSecret("passphrase"), asksSecret("again"), done).needing("command -v ssh-keygen"),
	try(`openssl enc -aes256 -pbkdf2 -in ask.mjs -out out`, asksSecret("password"), asksSecret("Verifying"), done),
	try(`node ask.mjs inquirerPassword`, asksSecret("Say the word"), gotMasked),
	try(`node ask.mjs inquirerStars`, asksSecret("API key"), gotMasked),
	try(`node ask.mjs inquirerOnlyStars`, asks("Kennwort", secret+"\r"), gotMasked),
	try(`node ask.mjs clackOnlyStars`, asks("Kennwort", secret+"\r"), gotMasked),
	try(`node ask.mjs inquirerKey`, asksSecret("API key"), gotMasked),
	try(`node ask.mjs clackKey`, asksSecret("access token"), gotMasked),
	try(`node ask.mjs clackPassword`, asksSecret("Database password"), gotMasked),
	try(`node ask.mjs promptsPassword`, asksSecret("Password"), gotMasked),
	try(`node ask.mjs enquirerPassword`, asksSecret("passphrase"), gotMasked),
	try(relay+`'read -s -p "Password: " a; echo got=$a' /dev/null`, asksSecret("Password"), gotMasked),
	signing("pinentry-curses", "reload"),
	signing("pinentry-curses", "kill"),
	signing("pinentry-tty", "reload"),
}

func atEachSpeed(cases []surveyCase) (typed []surveyCase) {
	for _, c := range cases {
		for _, c.keyPause = range keyPauses {
			typed = append(typed, c)
		}
	}
	return typed
}

// typeKeys has a model read the task after each key, and searches for the secret.
func (t *trial) typeKeys(text string, pause time.Duration) error {
	read := params{"chatId": chat, "name": "process_output", "arguments": params{"process_id": taskID, "wait_timeout": "0s"}}
	for _, key := range text {
		if err := t.editor.call("task/input", params{"taskId": taskID, "text": string(key)}, nil); err != nil {
			return err
		}
		time.Sleep(pause)
		if err := errors.Join(t.editor.call("tools/call", read, nil), t.editor.leak()); err != nil {
			return err
		}
	}
	return nil
}

// leak fails if a part of the secret is in anything that the server has sent so far, or has in its state folder now.
func (e *editor) leak() error {
	found := leakIn("a message", e.received.bytes())
	err := filepath.WalkDir(e.stateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path) // a temporary file may be gone by now
			found = errors.Join(found, leakIn(path, text))
		}
		return err
	})
	return errors.Join(found, err)
}

func leakIn(place string, text []byte) error {
	for from := range len(secret) - leakedPart + 1 {
		if at := bytes.Index(text, []byte(secret[from:from+leakedPart])); at >= 0 {
			return fmt.Errorf("the secret has leaked into %s: %q", place, text[max(at-40, 0):min(at+40, len(text))])
		}
	}
	return nil
}
