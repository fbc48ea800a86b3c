package promises

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	root   = "../.."
	module = "github.com/chipd/chipd/"
)

// unknown is what each layer must not import, by prefix; docs/architecture.md gives the reasons.
var unknown = map[string][]string{
	"pty":       {module + "tasks", module + "chips", module + "server", module + "internal/wire", module + "internal/rpc", module + "cmd", "go.lsp.dev"},
	"tasks":     {module + "chips", module + "server", module + "internal/wire", module + "internal/rpc", module + "cmd", "go.lsp.dev"},
	"chips":     {module + "pty", module + "server", module + "internal/wire", module + "internal/rpc", module + "cmd", "go.lsp.dev", "os", "net", "syscall", "log"},
	"server":    {module + "pty", module + "cmd"},
	"internal":  {module + "pty", module + "tasks", module + "chips", module + "server", module + "cmd"},
	"cmd/chipd": {module + "pty", module + "tasks"},
}

func TestImportsPointDownwards(t *testing.T) {
	for layer, forbidden := range unknown {
		files := 0
		require.NoError(t, filepath.WalkDir(filepath.Join(root, layer), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			files++
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, imported := range file.Imports {
				for _, prefix := range forbidden {
					assert.False(t, strings.HasPrefix(strings.Trim(imported.Path.Value, `"`)+"/", prefix+"/"), "%s imports %s", path, imported.Path.Value)
				}
			}
			return nil
		}))
		assert.Positive(t, files, layer)
	}
}
