//go:build unix

package prefix

import (
	"encoding/json"
	"math/rand"
	"testing"
	"testing/quick"

	"github.com/stretchr/testify/require"
)

func TestJSONAgreesWithTheLibrary(t *testing.T) {
	agrees := func(random string, data []byte, number int) bool {
		text := random + "\x00\b\f\n\x7f\u2028</a>\\\"number\":1,}"
		var list []string
		var back []byte
		require.NoError(t, json.Unmarshal(jsonList([]string{text, ""}, jsonString), &list))
		require.NoError(t, json.Unmarshal(jsonBytes(data), &back))
		require.Equal(t, []string{text, ""}, list)
		require.Equal(t, data, back)

		object, _ := json.Marshal(map[string]any{"a": text, "inner": map[string]any{"number": number, "yes": true}})
		digits, _ := json.Marshal(number)
		return field(object, "a") == text && field(object, "number") == string(digits) && field(object, "yes") == "true" && field(object, "none") == ""
	}
	require.NoError(t, quick.Check(agrees, &quick.Config{Rand: rand.New(rand.NewSource(1))}))
}
