package promises

import (
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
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

var update = flag.Bool("update", false, "add what is new to the golden files")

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
		if option != "" && field.Tag.Get("released") != "required" {
			name += "?"
		}
		lines = append(lines, shape(path+"."+name, field.Type)...)
		for value := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			lines = append(lines, fmt.Sprintf("%s.%s = %s", path, name, value))
		}
	}
	return lines
}

func TestExportedAPIOnlyGrows(t *testing.T) {
	var lines []string
	// pty.Screen is an alias of the screen's type.
	for _, dir := range []string{"server", "chips", "tasks", "pty", "pty/internal/screen"} {
		paths, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
		require.NoError(t, err)
		for _, path := range slices.DeleteFunc(paths, isTest) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			require.NoError(t, err)
			ast.FileExports(file)
			for _, declaration := range file.Decls {
				for _, line := range exported(declaration) {
					lines = append(lines, file.Name.Name+": "+line)
				}
			}
		}
	}

	checkGolden(t, "api.txt", lines)
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

func exported(declaration ast.Decl) (lines []string) {
	if function, ok := declaration.(*ast.FuncDecl); ok {
		receiver := ""
		if function.Recv != nil {
			if receiver = strings.TrimPrefix(source(function.Recv.List[0].Type), "*") + "."; !ast.IsExported(receiver) {
				return nil
			}
		}
		return []string{"func " + receiver + function.Name.Name + types(function.Type.Params) + " " + types(function.Type.Results)}
	}
	general := declaration.(*ast.GenDecl)
	for _, spec := range general.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				lines = append(lines, general.Tok.String()+" "+name.Name)
			}
		case *ast.TypeSpec:
			lines = append(lines, typeLines(spec)...)
		}
	}
	return lines
}

func typeLines(spec *ast.TypeSpec) []string {
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{"type " + spec.Name.Name + " " + source(spec.Type)}
	}
	lines := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range fields.Fields.List {
		for _, name := range field.Names {
			lines = append(lines, "field "+spec.Name.Name+"."+name.Name+" "+source(field.Type))
		}
	}
	return lines
}

// types leaves out the names, which are no promise.
func types(list *ast.FieldList) string {
	var names []string
	for i := 0; list != nil && i < len(list.List); i++ {
		names = append(names, slices.Repeat([]string{source(list.List[i].Type)}, max(len(list.List[i].Names), 1))...)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func source(node ast.Node) string {
	var text strings.Builder
	if err := format.Node(&text, token.NewFileSet(), node); err != nil {
		panic(err)
	}
	return text.String()
}
