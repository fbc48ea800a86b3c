//go:build unix

package server_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/wire"
)

// typedSecret has no shape that masking would know, and shares no four characters with a reply or a record.
const typedSecret = "zq-vexing-jackdaw"

// secretPrompts leave the answer in $a. Those that read keys draw their line anew after each, as inquirer does.
var secretPrompts = map[string]string{
	"hides":              `read -rsp 'Kennwort> ' a`,
	"echoes":             `read -rp 'API key: ' a`,
	"edits the line":     `read -erp 'Enter your token ' a`,
	"draws stars":        keyReader(`? Password: ${a//?/*}`, ""),
	"draws the text":     keyReader(`? Enter your API key $a`, ""),
	"draws a line below": keyReader(`? Enter your API key $a`, `\n(press Enter)\e[A`),
}

func keyReader(line, below string) string {
	return `stty -icanon -echo; while printf '\r\e[K%s` + below + `' "` + line + `"; IFS= read -rn1 k; [ -n "$k" ]; do a=$a$k; done`
}

// typeWatched types key by key, and has a model read the task after each.
func (ed *editor) typeWatched(id, keys string, params P) {
	for _, key := range keys {
		params["text"] = string(key)
		ed.sendInput(id, params).Reply()
		ed.useTool("process_output", P{"process_id": id, "wait_timeout": "15ms"})
	}
}

func (ed *editor) assertNoPartOfSecretAnywhere() {
	ed.t.Helper()
	for at := 0; at+4 <= len(typedSecret); at++ {
		ed.assertNowhere(typedSecret[at : at+4])
	}
	for _, shown := range regexp.MustCompile(`(?:key|token):? ([^\s"\\]+)`).FindAllStringSubmatch(fmt.Sprintf("%s", ed.Messages()), -1) {
		assert.False(ed.t, strings.HasPrefix(typedSecret, shown[1]), "its start shows in %q", shown[0])
	}
}

func TestSecretTypedKeyByKeyIsNowhere(t *testing.T) {
	ways := map[string]func(ed *editor, id string){
		"at once":       func(ed *editor, id string) { ed.typeInto(id, typedSecret+"\r") },
		"quickly":       func(ed *editor, id string) { ed.typeWatched(id, typedSecret+"\r", P{}) },
		"marked secret": func(ed *editor, id string) { ed.typeWatched(id, typedSecret+"\r", P{"secret": true}) },
		"with a pause that reopens the prompt": func(ed *editor, id string) {
			ed.typeWatched(id, typedSecret[:6], P{})
			ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Prompt != nil })
			ed.typeWatched(id, typedSecret[6:]+"\r", P{})
		},
	}
	for kind, prompt := range secretPrompts {
		for way, typeSecret := range ways {
			t.Run(kind+"/"+way, func(t *testing.T) {
				needsLinux(t)
				ed := newEditor(t)
				id := ed.StartInBackground(prompt + `; printf '\n\n\n\n\n%s\n' "got=$a; z q"; seq 100`).ID
				ed.AwaitOutput(id, `Kennwort|key|token|Password`) // and not for the prompt to be reported

				typeSecret(ed, id)

				assert.Contains(t, ed.finalOutput(id), "got=[redacted]; z q\n")
				ed.assertNoPartOfSecretAnywhere()
			})
		}
	}
}

func TestAnswerIsSecretIfItsPromptDrawsStarsWhateverItAsks(t *testing.T) {
	for name, typeSecret := range map[string]func(ed *editor, id string){
		"at once":    func(ed *editor, id string) { ed.typeInto(id, typedSecret+"\r") },
		"key by key": func(ed *editor, id string) { ed.typeWatched(id, typedSecret+"\r", P{}) },
	} {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			id := ed.StartInBackground(keyReader(`? Kennwort: ${a//?/*}`, "") + `; echo; seq 10; echo "got=$a"; seq 100`).ID
			ed.AwaitOutput(id, "Kennwort")

			typeSecret(ed, id)

			assert.Contains(t, ed.finalOutput(id), "got=[redacted]\n")
			ed.assertNoPartOfSecretAnywhere()
		})
	}
}

func TestStarsElsewhereMakeNoAnswerSecret(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`read -p 'Film: ' a; echo '*****'; echo 'Rating: *****'; echo "got=$a"`).ID
	ed.AwaitOutput(id, "Film")

	ed.typeInto(id, "Alien\r")

	assert.Contains(t, ed.finalOutput(id), "got=Alien")
}

func TestSecretWhosePromptGivesUpMidwayIsNowhere(t *testing.T) {
	for name, options := range map[string]string{"hides": "-s", "echoes": "", "reads keys": "-s -n 99"} {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			// The signal ends the first read as its time limit would, at a moment that the test chooses.
			id := ed.StartInBackground(`(trap 'stty sane; exit' TERM; echo $BASHPID >pid; read -r -t 600 ` + options + ` -p 'Token: ' a)
				echo timed out; read -r b; seq 100; echo "next=$b"`).ID
			ed.AwaitOutput(id, "Token:")

			ed.typeWatched(id, typedSecret[:8], P{})
			ed.Run("kill $(cat pid)")
			ed.AwaitOutput(id, "timed out")
			ed.typeWatched(id, typedSecret[8:]+"\r", P{})

			assert.Contains(t, ed.finalOutput(id), "next=[redacted]")
			ed.assertNoPartOfSecretAnywhere()
		})
	}
}

func TestSecretThatIsNeverEnteredIsNowhere(t *testing.T) {
	for name, end := range map[string]string{"interrupted": "\x03", "erased": "\x15\x04", "cancelled": ""} {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			id := ed.StartInBackground(secretPrompts["echoes"]).ID
			ed.AwaitOutput(id, "key")

			ed.typeWatched(id, typedSecret+end, P{})
			ed.Cancel(id)

			ed.assertNoPartOfSecretAnywhere()
		})
	}
}

func TestPastedSecretIsMaskedWithoutItsBrackets(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`read -rsp 'Password: ' a; a=${a#*[~]}; seq 10; echo "got=${a%$'\e'*}"`).ID
	ed.AwaitOutput(id, "Password")

	ed.typeInto(id, "\x1b[200~hunter2\x1b[201~\r")

	assert.Contains(t, ed.finalOutput(id), "got=[redacted]")
}

func TestAnswersAroundASecretStayReadable(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`echo jackdaws vex; read -p 'Token limit: ' n; read -p 'Token: ' a; read -p 'Name: ' b; seq 3; echo $n jack $b`).ID

	for _, step := range [][2]string{{"limit", "1000"}, {"Token:", typedSecret}, {"Name", "Ada"}} {
		ed.AwaitOutput(id, step[0])
		ed.typeWatched(id, step[1]+"\r", P{})
	}

	assert.Equal(t, "jackdaws vex\nToken limit: 1000\nToken: [redacted]\nName: Ada\n1\n2\n3\n1000 jack Ada", strings.ReplaceAll(ed.finalOutput(id), " \n", "\n"))
}
