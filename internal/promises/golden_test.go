package promises

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/wire"
)

var update = flag.Bool("update", false, "add what is new to the golden file")

// checkGolden lets -update add lines but never take one away.
func checkGolden(t *testing.T, name string, lines []string) {
	slices.Sort(lines)
	lines = slices.Compact(lines)
	path := filepath.Join("testdata", name)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	missingFrom := func(all, some []string) []string {
		return slices.DeleteFunc(slices.Clone(some), func(line string) bool { return slices.Contains(all, line) })
	}

	require.Empty(t, missingFrom(lines, promised), "released programs rely on these; put them back")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
		return
	}
	assert.Empty(t, missingFrom(promised, lines), "if these are to be promised for good, run: go test ./internal/promises -update")
}

func TestWireShapesOnlyGrow(t *testing.T) {
	var lines []string
	for _, method := range slices.Concat(wire.Requests, wire.Notifications) {
		lines = append(lines, method.Name)
		lines = append(lines, shape(method.Name+" params", reflect.TypeOf(method.Params))...)
		lines = append(lines, shape(method.Name+" result", reflect.TypeOf(method.Result))...)
	}
	lines = append(lines, shape("initializationOptions", reflect.TypeFor[wire.Options]())...)
	lines = append(lines, shape("capabilities", reflect.TypeFor[wire.Capabilities]())...)

	checkGolden(t, "wire.txt", lines)
}

// shape lists every path in a JSON value. Task and Prompt occur in many, and
// are listed once under their own names.
func shape(path string, of reflect.Type) (lines []string) {
	switch {
	case of == nil:
		return nil
	case of.Kind() == reflect.Pointer:
		return shape(path, of.Elem())
	case of.Kind() == reflect.Slice && of.Elem().Kind() != reflect.Uint8:
		return shape(path+"[]", of.Elem())
	case of.Kind() != reflect.Struct || of.Name() == "Time":
		return []string{path + ": " + of.String()}
	case slices.Contains([]string{"Task", "Prompt", "Chip", "Row"}, of.Name()):
		lines, path = []string{path + ": " + of.Name()}, of.Name()
	}
	for field := range of.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if option != "" {
			name += "?"
		}
		lines = append(lines, shape(path+"."+name, field.Type)...)
		for value := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			lines = append(lines, fmt.Sprintf("%s.%s = %s", path, name, value))
		}
	}
	return lines
}
