//go:build unix

package prefix

import (
	"go/build"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsLetThePrefixStartEarly(t *testing.T) {
	own, err := build.ImportDir(".", 0)
	require.NoError(t, err)

	early := []string{"bytes", "cmp", "encoding/base64", "fmt", "os", "path", "slices", "strconv", "syscall", "time", "unicode/utf8", "unsafe"}
	assert.Subset(t, early, own.Imports, "see doc.go")
}
