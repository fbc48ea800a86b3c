package redact

import (
	"bytes"
	"flag"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var corpus = flag.String("corpus", "", "the `folder` whose text TestCorpus masks")

// A change is a line of a file that masking changes.
type change struct {
	path        string
	line        int
	was, masked string // from shortly before the first difference
}

// maskFolder masks every text file below a folder.
func maskFolder(t *testing.T, folder string) (changes []change, lines int) {
	m := New(nil)
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil || bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
			return err
		}
		lines += bytes.Count(text, []byte("\n"))
		if masked := m.Flush(m.Append(nil, text)); !bytes.Equal(masked, text) {
			changes = append(changes, changedLines(path, string(text), string(masked))...)
		}
		return nil
	}))
	return changes, lines
}

func changedLines(path, text, masked string) (changes []change) {
	maskedLines := strings.Split(masked, "\n")
	for i, was := range strings.Split(text, "\n") {
		now := maskedLines[i]
		if now == was {
			continue
		}
		same := 0
		for same < min(len(was), len(now)) && was[same] == now[same] {
			same++
		}
		excerpt := func(line string) string { return line[max(same-40, 0):min(same+60, len(line))] }
		changes = append(changes, change{path, i + 1, excerpt(was), excerpt(now)})
	}
	return changes
}

// TestCorpus lists what masking does to a folder of source, for a person to judge.
func TestCorpus(t *testing.T) {
	if *corpus == "" {
		t.Skip("no -corpus")
	}
	changes, lines := maskFolder(t, *corpus)
	require.NotZero(t, lines, "the folder has no text")

	inKeys := 0
	for _, c := range changes {
		if strings.Trim(c.masked, " \t\r\"'`\\n,+") == Mask {
			inKeys++
		} else {
			t.Logf("%s:%d: %q", strings.TrimPrefix(c.path, *corpus), c.line, c.was)
		}
	}
	t.Logf("of %d lines, masking changes %d in private keys and the %d above", lines, inKeys, len(changes)-inKeys)
}

func TestGoSourceIsNotMasked(t *testing.T) {
	for _, folder := range []string{"net", "go", "database", "cmd/go/internal"} {
		folder = filepath.Join(build.Default.GOROOT, "src", folder)
		if _, err := os.Stat(folder); err != nil {
			t.Skip("Go's source is not installed")
		}
		changes, lines := maskFolder(t, folder)

		require.NotZero(t, lines)
		for _, c := range changes {
			assert.Regexp(t, `_test\.go: |/testdata/|/testcert/|: \s*// `, c.path+": "+c.was, "neither test data nor a comment")
		}
	}
}
