//go:build unix

package server_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/wire"
)

func (s *site) editorWithLocale(locale string) *editor {
	ed := s.connect()
	ed.Initialize(P{"locale": locale})
	return ed
}

func TestLocaleWordsChipsAndRowsForEachClient(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	for locale, want := range map[string]struct{ state, badge, action, started, checked string }{
		"de-CH": {"Mit Code 3 beendet", "Exit-Code 3", "Ausblenden", "exit im Hintergrund gestartet", "exit 3 fehlgeschlagen"},
		"ja":    {"終了コード 3 で終了", "終了コード 3", "閉じる", "exit をバックグラウンドで開始しました", "exit 3 が失敗しました"},
		"xx":    {"Exited with code 3", "exit 3", "Dismiss", "Started exit in the background", "Failed exit 3"},
	} {
		ed := site.editorWithLocale(locale)

		started := ed.useTool("execute", P{"command": "exit 3", "run_in_background": true})
		chip := ed.AwaitFinishedChip(started.id())

		assert.Equal(t, want.started, started.Row.Label)
		assert.Equal(t, want.state, chip.Description)
		assert.Equal(t, want.badge, chip.Badge)
		assert.Equal(t, wire.Action{Kind: "dismiss", Label: want.action}, chip.Action)
		assert.Contains(t, chip.Tooltip, want.state)
		assert.Contains(t, chip.AriaLabel, want.state)
		row := wire.Row{Label: want.checked, Failed: true, Badge: want.badge}
		assert.Equal(t, row, ed.Output(chip.TaskID).Row)
		assert.Equal(t, row, ed.readProcess(chip.TaskID, "").Row)
	}
}

func TestLocaleLeavesTextForTheModelInEnglish(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	english, german, japanese := site.editor(), site.editorWithLocale("de"), site.editorWithLocale("ja")
	crashed := japanese.executeInBackground("kill -KILL $$")
	japanese.AwaitFinishedChip(crashed)
	german.Cancel(german.executeInBackground("sleep 600"))
	forModel := func(ed *editor) []any {
		prepared := ed.Prepare()
		require.NotEmpty(t, prepared.Text)
		require.NotEmpty(t, prepared.Notices)
		return []any{
			ed.listTools(), prepared,
			ed.useTool("execute", P{"command": "true", "workdir": "missing"}).Text,
			ed.useTool("process_output", P{"process_id": crashed, "pattern": "x"}).Text,
			ed.useTool("process_input", P{}).Text,
			ed.signalProcess(crashed, "kill").Text,
		}
	}

	assert.Equal(t, forModel(english), forModel(german))
	assert.Equal(t, forModel(english), forModel(japanese))
	assert.False(t, strings.ContainsFunc(japanese.Prepare().Text, func(r rune) bool { return r > unicode.MaxASCII }))
}

func TestLocaleKeepsOutputOutOfTranslatedSentences(t *testing.T) {
	t.Parallel()
	ed := newSite(t, false).editorWithLocale("de")

	chip := ed.Finish(`echo "{code} $((6*7))"; exit 1`, P{"intent": "Prüfen"})

	assert.Equal(t, "Prüfen: Mit Code 1 beendet", chip.AriaLabel)
	assert.Contains(t, strings.Split(chip.Tooltip, "\n"), "{code} 42")
}
