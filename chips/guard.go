package chips

import (
	"cmp"
	"strconv"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/tasks"
)

// maxNotePart is the limit of a path, an address or a rule in a note, in characters.
const maxNotePart = 160

var blockedNotes = map[string]string{
	"write": "note.blockedWrite", "read": "note.blockedRead", "network": "note.blockedNetwork", "signal": "note.blockedSignal",
}

// guardNote tells the person in one line what the guard did with a task, the most pressing first.
func (l Language) guardNote(s tasks.Snapshot) (note string) {
	add := func(sentence string, count int) {
		if count > 1 {
			sentence = l.say("note.more", "first", sentence, "count", strconv.Itoa(count-1))
		}
		if note != "" {
			sentence = l.say("note.both", "first", note, "second", sentence)
		}
		note = sentence
	}
	var report sandbox.Report
	if s.Outcome != nil {
		report = s.Outcome.Sandbox
	}
	if changed := report.Changed; len(changed) > 0 {
		add(l.say("note.changed", "paths", oneLine(changed[0], maxNotePart)), len(changed))
	}
	if blocked := report.Blocked; len(blocked) > 0 {
		id := cmp.Or(blockedNotes[blocked[0].Kind], "note.blocked")
		add(l.say(id, "target", oneLine(blocked[0].Target, maxNotePart)), len(blocked))
	}
	if s.AllowedBy != "" {
		add(l.say("note.allowed", "rule", oneLine(s.AllowedBy, maxNotePart)), 1)
	}
	if o := s.Outcome; s.Status() == tasks.Cancelled && o.NeverRan && o.Why != "" {
		add(l.say("note.said", "message", oneLine(o.Why, maxSaid)), 1)
	}
	return note
}
