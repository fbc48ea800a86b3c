package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var queries = map[string]string{
	"\x1b[5n":                  "\x1b[0n",
	"\x1b[6n":                  "\x1b[1;2R",
	"\x1b[?6n":                 "\x1b[?1;2R",
	"\x1b[c":                   "\x1b[?1;2c",
	"\x1bZ":                    "\x1b[?1;2c",
	"\x1b[>0c":                 "\x1b[>0;276;0c",
	"\x1b[=c":                  "\x1bP!|00000000\x1b\\",
	"\x1b[>q":                  "\x1bP>|chipd\x1b\\",
	"\x1b[14t":                 "\x1b[4;384;640t",
	"\x1b[16t":                 "\x1b[6;16;8t",
	"\x1b[18t":                 "\x1b[8;24;80t",
	"\x1b[4$p":                 "\x1b[4;2$y",
	"\x1b[?7$p":                "\x1b[?7;1$y",
	"\x1b[?1049$p":             "\x1b[?1049;2$y",
	"\x1b[?2026$p":             "\x1b[?2026;0$y",
	"\x1b]11;?\x1b\\":          "\x1b]11;rgb:0000/0000/0000\x1b\\",
	"\x1b]12;?\a":              "\x1b]12;rgb:ffff/ffff/ffff\a",
	"\x1b]10;?;?\a":            "\x1b]10;rgb:ffff/ffff/ffff\a\x1b]11;rgb:0000/0000/0000\a",
	"\x1b]4;1;?;256;?;208;?\a": "\x1b]4;1;rgb:cdcd/0000/0000\a\x1b]4;208;rgb:ffff/8787/0000\a",
	"\x1b]4;255;?\a":           "\x1b]4;255;rgb:eeee/eeee/eeee\a",
	"\x1bP$qm\x1b\\":           "\x1bP0$r\x1b\\",
	"\x1bP+q544e\x1b\\":        "\x1bP0+r\x1b\\",
	"\x1b[?u":                  "",
	"\x1b[?4m":                 "",
	"\x1b[?996n":               "",
	"\x1b[?2;1S":               "",
	"\x1b[21t":                 "",
	"\x1b]52;c;?\a":            "",
	"\x1b_Gi=1,a=q;AAAA\x1b\\": "",
}

func TestQueriesAreAnsweredAndKeptFromViewers(t *testing.T) {
	for query, reply := range queries {
		s := playEveryCut(t, 80, 24, "a"+query+"\x1b[1mb")

		assert.Equal(t, reply, s.replies, "%q", query)
		assert.Equal(t, "a\x1b[1mb", s.raw, "%q", query)
		assert.Equal(t, "ab", s.text(), "%q", query)
	}
}

func TestEchoedRepliesAreNotAnswered(t *testing.T) {
	for _, reply := range queries {
		assert.Empty(t, play(80, 24, reply).replies, "%q", reply)
	}
}

func TestSettingsReachViewers(t *testing.T) {
	const input = "\x1b]11;#102030\a\x1b]0;?\a\x1b]52;c;QQ==\a\x1b[22;0t\x1b[>1u\x1b[?25l"
	s := play(80, 24, input)

	assert.Equal(t, input, s.raw)
	assert.Empty(t, s.replies)
}

func TestReportedCursorPosition(t *testing.T) {
	assert.Equal(t, "\x1b[24;80R", play(80, 24, "\x1b[999;999Hx\x1b[6n").replies)
	assert.Equal(t, "\x1b[2;1R", play(80, 24, "\x1b[5;9r\x1b[?6h\n\x1b[6n").replies)
}

func TestRepliesAreLimitedAndWhole(t *testing.T) {
	s := play(80, 24, strings.Repeat("\x1b[c", maxReplies))

	assert.Equal(t, strings.Repeat(deviceAttributes, maxReplies/len(deviceAttributes)), s.replies)
	assert.Empty(t, s.raw)
}
