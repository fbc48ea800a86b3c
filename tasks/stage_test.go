package tasks

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyOneFileAssignsTheStage(t *testing.T) {
	assignment := regexp.MustCompile(`\.stage(, [\w.]+)* = `)
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	var assigning []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		if assignment.Match(source) {
			assigning = append(assigning, file)
		}
	}

	assert.Equal(t, []string{"stage.go"}, assigning, "a move between stages belongs in stage.go")
}
