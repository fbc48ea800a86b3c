package promises

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Renaming a variable w to want can turn the verb of an error into "%want", which go vet accepts.
func TestNoVerbOfAMessageRunsIntoAWord(t *testing.T) {
	garbled := regexp.MustCompile(`(?:Errorf|[pP]rintf|Invalid)\(.*%[wvsq][A-Za-z]{2,}`)
	require.Regexp(t, garbled, `fmt.Errorf("cannot read %s: %want", path, err)`)
	for _, folder := range []string{"chips", "cmd", "internal", "pty", "server", "tasks"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			assert.Empty(t, garbled.FindAllString(string(source), -1), path)
			return err
		}))
	}
}
