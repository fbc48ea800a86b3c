//go:build unix

package main

// repository makes a workspace of about 1,200 tracked files.
const repository = `cp -R "$(go env GOROOT)/src/crypto" src; chmod -R u+w src; echo dist >.gitignore
git init -q; git add .; git -c gc.auto=0 commit -qm Start`

// sandboxed races a model's command against a bare sandbox, that many times a round.
func sandboxed(command, ending string, target float64, repeats int) func(*bench) {
	return func(b *bench) {
		s := b.newSite()
		defer s.close()
		output(s.command("sh", "-ec", repository))
		m := s.connect("--guard", "--carry-over")
		defer m.Close()
		plain := runner{name: "no sandbox", run: func() { output(s.command(b.shell, "-c", command)) }}
		b.race("`"+command+"` through `chipd mcp --guard --carry-over`", target, repeats*b.rounds,
			m.calls("execute", params{"command": command}, ending), s.bubblewrap().runs(command), plain)
	}
}

func (b *bench) firstCall() {
	s := b.newSite()
	defer s.close()
	var m model
	chipd := runner{name: "chipd"}
	chipd.run = func() {
		m = s.connect("--guard", "--carry-over")
		must(m.ListTools(b.ctx, nil))
		expectEnding(m.call("execute", params{"command": "true"}).text, "exit 0")
	}
	chipd.tidy = func() {
		if m.ClientSession != nil {
			m.Close()
		}
		s.close()
	}
	b.race("from no host to the result of a first `true` under the guard", none, 2*b.rounds, chipd, s.bubblewrap().runs("true"))
}

func (b *bench) pipedFlood() {
	s := b.newSite()
	defer s.close()
	m := s.connect()
	defer m.Close()
	file, ending := b.prepare(plainLine, floodBytes)
	b.race("20 MB with `terminal: false`", 1.5, 2*b.rounds,
		m.calls("execute", params{"command": "cat " + file, "terminal": false}, ending), b.piped("cat "+file))
}

func (b *bench) searchLog() {
	s := b.newSite()
	defer s.close()
	m := s.connect()
	defer m.Close()
	file, _ := b.prepare(plainLine, floodBytes)
	id := m.call("execute", params{"command": "cat " + file}).ID
	grep := runner{name: "`grep -iE`", run: func() { output(s.command(b.shell, "-c", "grep -iE 'fatal|panic' "+file)) }}
	b.race("searching a 20 MB log for `(?i)fatal|panic`", 2, 2*b.rounds,
		m.calls("process_output", params{"process_id": id, "pattern": "(?i)fatal|panic"}, "Fatal [redacted]"), grep)
}
