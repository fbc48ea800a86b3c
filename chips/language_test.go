package chips

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestForLocale(t *testing.T) {
	for want, locales := range map[string][]string{
		"Abbrechen": {"de", "de-CH", "DE", " de_AT.UTF-8@euro", "de@euro", "de-Latn-DE-1996"},
		"キャンセル":     {"ja", "ja_JP.UTF-8"},
		"Cancel":    {"", "en", "en-GB", "C", "C.UTF-8", "tlh", "dex", "-de", "../de", "\xff\x00", strings.Repeat("-", 1<<20)},
	} {
		for _, locale := range locales {
			assert.Equal(t, want, ForLocale(locale).say("action.cancel"), head(locale, 20))
		}
	}
}

func TestEveryCatalogueHasEveryMessageAndPlaceholder(t *testing.T) {
	placeholders := func(message string) []string {
		return regexp.MustCompile(`\{\w+\}|[{}]`).FindAllString(message, -1)
	}
	original := catalogues()["en"]().Messages
	for tag, load := range catalogues() {
		c := load()
		assert.NotEmpty(t, c.Source, "%s: say who wrote it", tag)
		assert.ElementsMatch(t, slices.Collect(maps.Keys(original)), slices.Collect(maps.Keys(c.Messages)), tag)
		for id, message := range c.Messages {
			assert.NotEmpty(t, message, "%s: %s", tag, id)
			assert.ElementsMatch(t, placeholders(original[id]), placeholders(message), "%s: %s", tag, id)
		}
	}
}

func TestCodeAndCatalogueNameTheSameMessages(t *testing.T) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	used := map[string]bool{"action.cancel": true, "action.dismiss": true}
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`"((?:badge|chip|duration|note|row|state)\.\w+)"`).FindAllSubmatch(source, -1) {
			used[string(match[1])] = true
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(used)), slices.Collect(maps.Keys(catalogues()["en"]().Messages)))
}

func TestTranslatedRows(t *testing.T) {
	failed := Row{Label: "Ausführung von npm test fehlgeschlagen", Failed: true, Duration: "1,5 s", Badge: "Exit-Code 1"}
	assert.Equal(t, failed, ForLocale("de").StartRow(exited(1), now))
	assert.Equal(t, Row{Label: "npm test を実行しました", Duration: "1.5秒"}, ForLocale("ja").StartRow(exited(0), now))
}

func TestPlaceholdersInAnIntentStayText(t *testing.T) {
	s := exited(0)
	s.Intent = "{summary} %s {"

	assert.Equal(t, "{summary} %s { using npm test", english.StartRow(s, now).Label)
}
