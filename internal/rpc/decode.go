package rpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
)

// Invalid is the error for params that are missing, mistyped or out of range.
func Invalid(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, format, args...)
}

// Decode fills the struct that into points at, the way clients really write
// params: nothing, null and [] are an empty object, null is a field left out,
// 1e3 is an integer, and unknown fields are ignored. A field without omitzero
// is required and, if a string, not empty; an enum tag lists a string's values,
// and a max tag gives the most bytes that it may have.
// An error names the field and is Invalid.
func Decode(params []byte, into any) error {
	if !utf8.Valid(params) {
		return Invalid("the params are not valid UTF-8")
	}
	var value any
	if len(params) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(params))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return Invalid("the params are not JSON: %v", err)
		}
	}
	return assign(reflect.ValueOf(into).Elem(), value, "")
}

func assign(to reflect.Value, value any, name string) error {
	if custom, ok := reflect.TypeAssert[json.Unmarshaler](to.Addr()); ok {
		if err := custom.UnmarshalJSON(Marshal(value)); err != nil {
			return mistyped(name, err.Error(), value)
		}
		return nil
	}
	switch to.Kind() {
	case reflect.Pointer:
		if value == nil {
			return nil
		}
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Elem(), value, name)
	case reflect.Struct, reflect.Map:
		return assignObject(to, value, name)
	case reflect.Slice:
		return assignList(to, value, name)
	case reflect.Int, reflect.Int64:
		number, _ := value.(json.Number)
		f, err := number.Float64()
		if err != nil || f != math.Trunc(f) {
			return mistyped(name, "an integer", value)
		}
		if math.Abs(f) > 1<<53 {
			return mistyped(name, "within ±2^53", value)
		}
		to.SetInt(int64(f))
	case reflect.Bool:
		truth, ok := value.(bool)
		if !ok {
			return mistyped(name, "true or false", value)
		}
		to.SetBool(truth)
	default:
		text, ok := value.(string)
		if !ok {
			return mistyped(name, "a string", value)
		}
		to.SetString(text)
	}
	return nil
}

func assignObject(to reflect.Value, value any, name string) error {
	members, ok := value.(map[string]any)
	if list, isList := value.([]any); !ok && value != nil && (!isList || len(list) > 0) {
		return mistyped(name, "an object", value)
	}
	prefix := strings.TrimPrefix(name+".", ".")
	if to.Kind() == reflect.Struct {
		for field, target := range to.Fields() {
			if err := assignField(target, field.Tag, members, prefix); err != nil {
				return err
			}
		}
		return nil
	}
	to.Set(reflect.MakeMap(to.Type()))
	for key, member := range members {
		element := reflect.New(to.Type().Elem()).Elem()
		if err := assign(element, member, fmt.Sprintf("%s%.80s", prefix, key)); err != nil {
			return err
		}
		to.SetMapIndex(reflect.ValueOf(key), element)
	}
	return nil
}

func assignField(to reflect.Value, tag reflect.StructTag, members map[string]any, prefix string) error {
	key, optional := strings.CutSuffix(tag.Get("json"), ",omitzero")
	value, name := members[key], prefix+key
	switch {
	case value == nil && optional:
		return nil
	case value == nil:
		return Invalid("%s is missing", name)
	case value == "" && !optional:
		return Invalid("%s is empty", name)
	}
	if err := assign(to, value, name); err != nil {
		return err
	}
	if limit, err := strconv.Atoi(tag.Get("max")); err == nil && reflect.Indirect(to).Len() > limit {
		return mistyped(name, fmt.Sprintf("at most %d bytes long", limit), value)
	}
	if enum, ok := tag.Lookup("enum"); ok && !slices.Contains(strings.Split(enum, ","), to.String()) {
		return mistyped(name, "one of "+strings.ReplaceAll(enum, ",", ", "), value)
	}
	return nil
}

func assignList(to reflect.Value, value any, name string) error {
	list, ok := value.([]any)
	if members, isObject := value.(map[string]any); !ok && (!isObject || len(members) > 0) {
		return mistyped(name, "an array", value)
	}
	to.Set(reflect.MakeSlice(to.Type(), len(list), len(list)))
	for i, element := range list {
		if err := assign(to.Index(i), element, fmt.Sprintf("%s[%d]", name, i)); err != nil {
			return err
		}
	}
	return nil
}

func mistyped(name, want string, value any) error {
	if name == "" {
		name = "params"
	}
	return Invalid("%s must be %s, not %.80s", name, want, Marshal(value))
}
