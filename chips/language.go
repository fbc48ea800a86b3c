// Package chips words task snapshots: chips and transcript rows for people, in
// their language, and attachments and notices for the model, in English.
//
// Everything here is a pure function of its arguments, with no I/O and no clock.
package chips

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
)

//go:embed locales/*.json
var locales embed.FS

// A catalogue is one file of the locales folder.
type catalogue struct {
	Source   string            `json:"source"` // who wrote the messages
	Messages map[string]string `json:"messages"`
}

// catalogues holds a loader for each language tag, in lower case.
var catalogues = sync.OnceValue(func() map[string]func() *catalogue {
	files, _ := fs.Glob(locales, "locales/*.json") // the pattern is valid
	all := map[string]func() *catalogue{}
	for _, file := range files {
		tag := strings.ToLower(strings.TrimSuffix(path.Base(file), ".json"))
		all[tag] = sync.OnceValue(func() *catalogue { return loadCatalogue(file) })
	}
	return all
})

func loadCatalogue(file string) *catalogue {
	c := new(catalogue)
	data, err := locales.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, c)
	}
	if err != nil {
		panic(fmt.Sprintf("chips: embedded catalogue %s: %v", file, err))
	}
	return c
}

// Language words texts for people. The zero value is English. Values are
// comparable and safe for concurrent use.
type Language struct {
	catalogue *catalogue // nil for English
}

// ForLocale returns the language for a BCP 47 tag or a POSIX locale, such as
// "de-CH" or "ja_JP.UTF-8". Without a catalogue for it, that is English.
func ForLocale(locale string) Language {
	const maxTag = 64
	tag := strings.ToLower(strings.TrimSpace(head(locale, maxTag)))
	tag = strings.ReplaceAll(tag, "_", "-")
	for tag != "" && tag != "en" {
		if load, ok := catalogues()[tag]; ok {
			return Language{load()}
		}
		tag = tag[:max(strings.LastIndexAny(tag, "-.@"), 0)]
	}
	return Language{}
}

// say returns a message with its placeholders filled from pairs of name and
// value. A value is never searched for further placeholders.
func (l Language) say(id string, pairs ...string) string {
	c := l.catalogue
	if c == nil {
		c = catalogues()["en"]()
	}
	rest := c.Messages[id]
	if len(pairs) == 0 {
		return rest
	}
	var b strings.Builder
	for rest != "" {
		var literal, name string
		literal, rest, _ = strings.Cut(rest, "{")
		name, rest, _ = strings.Cut(rest, "}")
		b.WriteString(literal)
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				b.WriteString(pairs[i+1])
			}
		}
	}
	return b.String()
}
