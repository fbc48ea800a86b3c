//go:build unix

package prefix

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strconv"
)

// jsonString takes UTF-8.
func jsonString(text []byte) []byte {
	quoted := []byte{'"'}
	for _, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return append(quoted, '"')
}

// jsonBytes takes any bytes, and writes them as encoding/json does.
func jsonBytes(data []byte) []byte { return jsonString(base64.StdEncoding.AppendEncode(nil, data)) }

func jsonList[T string | []byte](items []T, encode func([]byte) []byte) []byte {
	encoded := make([][]byte, len(items))
	for i, item := range items {
		encoded[i] = encode([]byte(item))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(encoded, []byte(",")))
}

// field returns the first string, number or boolean with the name in compact JSON, at any depth, or "".
func field(json []byte, name string) string {
	_, value, _ := bytes.Cut(json, []byte(`"`+name+`":`))
	if quoted, err := strconv.QuotedPrefix(string(value)); err == nil {
		text, _ := strconv.Unquote(quoted) // Go and JavaScript write only escapes that Go's own strings have
		return text
	}
	return string(value[:max(bytes.IndexAny(value, ",}"), 0)])
}
