package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
)

const longestWait = 30 * 24 * time.Hour

// duration is a wait as a model writes it: "30s", or a number of seconds.
type duration struct {
	given bool
	value time.Duration
}

func (d *duration) UnmarshalJSON(data []byte) error {
	text := strings.ToLower(strings.ReplaceAll(strings.Trim(string(data), `"`), " ", ""))
	if text == "" {
		return nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = fmt.Sprintf("%fs", min(seconds, longestWait.Seconds()))
	}
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return errors.New(`a duration such as "30s" or "5m"`)
	}
	*d = duration{true, value}
	return nil
}

func (d duration) or(byDefault time.Duration) time.Duration {
	if d.given {
		return d.value
	}
	return byDefault
}

// budget is the most output that a model asks for, in bytes. Zero is the default.
type budget int

// bytes takes a budget out of range for the nearest within it, which is what was meant.
func (b budget) bytes() int {
	if b <= 0 {
		return reply.DefaultMaxBytes
	}
	return min(max(int(b), reply.LeastMaxBytes), reply.GreatestMaxBytes)
}

// schemaOf derives a tool's schema from the type of its arguments.
func schemaOf[A any](b Box) []byte {
	schema, err := jsonschema.For[A](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[duration](): {Type: "string"},
			reflect.TypeFor[needs]():    {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		},
	})
	if err != nil {
		panic(err)
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some model APIs insist on it
	}
	for field := range reflect.TypeFor[A]().Fields() {
		property := schema.Properties[nameOf(field)]
		if field.Type == reflect.TypeFor[*bool]() {
			property.Type, property.Types = "boolean", nil // not also null, which some model APIs refuse
		}
		if enum, ok := field.Tag.Lookup("enum"); ok {
			for value := range strings.SplitSeq(enum, ",") {
				property.Enum = append(property.Enum, value)
			}
		}
	}
	maps.DeleteFunc(schema.Properties, func(name string, _ *jsonschema.Schema) bool { return b.withholds(name) })
	return rpc.Marshal(schema)
}

func nameOf(field reflect.StructField) string {
	return strings.TrimSuffix(field.Tag.Get("json"), ",omitzero")
}

// lookalikes are other tools' names for arguments that change what a command
// does. Ignoring one would run it in the wrong place or the wrong way.
var lookalikes = map[string]string{
	"cwd": "workdir", "dir": "workdir", "directory": "workdir", "workingdir": "workdir", "workingdirectory": "workdir", "workdir": "workdir", "dirpath": "workdir",
	"background": "run_in_background", "isbackground": "run_in_background", "runinbackground": "run_in_background",
}

// decode reads a tool's arguments, which may still be the string of JSON that
// some model APIs give. The remark names those that it ignored.
func decode[A any](b Box, raw json.RawMessage) (args A, remark string, err error) {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		raw = []byte(strings.TrimSpace(text))
	}
	var names []string
	for field := range reflect.TypeFor[A]().Fields() {
		names = append(names, nameOf(field))
	}
	names = slices.DeleteFunc(names, b.withholds)
	usage := "The arguments are: " + cmp.Or(strings.Join(names, ", "), "none") + "."
	var given map[string]json.RawMessage
	if len(raw) > 0 && string(raw) != "[]" && json.Unmarshal(raw, &given) != nil {
		return args, "", fmt.Errorf("the arguments must be one JSON object, not %.200s. %s", b.Mask(string(raw)), usage)
	}
	if err := rpc.Decode(raw, &args); err != nil {
		return args, "", fmt.Errorf("%w. %s", err, usage)
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool {
		addsArgument := func(known agents.Agent) bool { return slices.Contains(known.OwnArguments, name) }
		return slices.Contains(names, name) || slices.ContainsFunc(agents.All, addsArgument)
	})
	for _, name := range unknown {
		if meant := lookalikes[strings.ToLower(strings.ReplaceAll(name, "_", ""))]; slices.Contains(names, meant) {
			return args, "", fmt.Errorf("there is no argument %q; use %s. %s", name, meant, usage)
		}
	}
	if len(unknown) > 0 {
		remark = fmt.Sprintf("Ignored unknown arguments: %.200s. %s", strings.Join(unknown, ", "), usage)
	}
	return args, remark, nil
}

// withholds reports whether the argument needs an option that the client did not set.
func (b Box) withholds(name string) bool {
	return name == "wake_on_exit" && !b.Wake || name == "needs" && !b.Guard
}
