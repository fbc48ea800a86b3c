package escape

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInvisibleShowsWhatWouldNotShow(t *testing.T) {
	assert.Equal(t, "ls⟨U+000D⟩⟨U+001B⟩[2K⟨U+202E⟩⟨U+00A0⟩⟨U+200B⟩⟨U+3164⟩⟨U+FE0F⟩⟨U+E0041⟩ é日本\n\tx", Invisible("ls\r\x1b[2K\u202e\u00a0\u200b\u3164\ufe0f\U000e0041 é日本\n\tx"))
}

func TestLineKeepsLettersAndSpellsOutControls(t *testing.T) {
	assert.Equal(t, `it's é日本\n\t\x1b[2K\u009b\u2028\u202e`, Line("it's é日本\n\t\x1b[2K\u009b\u2028\u202e"))
}

func TestJSONKeepsTheValue(t *testing.T) {
	const value = "é\x7f\u009b\U000e0041"

	escaped := JSON(`"` + value + `"` + "\n")

	var decoded string
	require.NoError(t, json.Unmarshal([]byte(escaped), &decoded))
	assert.Equal(t, value, decoded)
	assert.Equal(t, `"é\u007f\u009b\udb40\udc41"`+"\n", escaped)
}
