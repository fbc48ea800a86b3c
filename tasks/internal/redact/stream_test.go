package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// fragments are the stuff of texts in which secrets touch, overlap and break off.
func fragments() []string {
	return append(append(tokens(), keyLines()...),
		"\n", "\n", "\n", " ", " ", "\t", `\n`, `"`, ".", "-", ":", "@", "/", "%3D", "é", "🚀", "a", "pw", "aaaaaaaa",
		demoValue, demoValue, "correct-ho", "://", "https://me:", "Authorization: Bearer ", "x-api-key", "eyJ", "sk-", "ghp_",
		"DB_PASSWORD", "=", "apiKey", "value", " = ", ": ", "'", ";", "&a=", "Summer24", "@tcp(", " -u ", "${", "}", "␍", demoValue[3:], demoValue[:17],
		strings.Repeat("€", lookahead/3), random(lookahead-20), random(40))
}

func checkAnySplit(t *testing.T, r *rand.Rand, text string) {
	t.Helper()
	m := New([]string{"A_KEY=" + demoValue, "B_KEY=aaaaaaaa", "C_KEY=staple🚀é://"})
	if r.IntN(4) == 0 {
		m.Add("pw")
	}
	want := m.Text(text)

	var got []byte
	for rest := text; rest != ""; {
		n := charStart(rest, min(len(rest), r.IntN(1<<r.IntN(16)+utf8.UTFMax)))
		from := len(got)
		got, rest = m.Append(got, []byte(rest[:n])), rest[n:]
		require.True(t, utf8.Valid(got[from:]), "cut inside a character")
		if r.IntN(16) == 0 {
			seen := string(got) + string(m.Peek(nil, []byte(rest+"\n")))
			require.Equal(t, want+"\n", seen)
		}
	}

	require.Equal(t, want, string(m.Flush(got)))
	require.Equal(t, strings.Count(text, "\n"), strings.Count(want, "\n"))
	require.NotContains(t, want, demoValue)
}

func TestResultDoesNotDependOnTheSplit(t *testing.T) {
	r, fragments := rand.New(rand.NewPCG(3, 5)), fragments()
	for range 400 {
		var text strings.Builder
		for range r.IntN(40) {
			text.WriteString(fragments[r.IntN(len(fragments))])
		}
		checkAnySplit(t, r, text.String())
	}
}

func FuzzAnySplit(f *testing.F) {
	f.Add(uint64(1), strings.Join(keyLines(), "\n"))
	f.Add(uint64(2), "https://me:pw@host Authorization: Basic "+random(12)+" "+demoValue+" sk-"+random(24))
	f.Add(uint64(3), `{"api_key": "`+random(20)+`"} DB_PASSWORD=Summer24;a=b u:s3cret@tcp(h) curl -u a:s3cret `+demoValue[2:])
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		checkAnySplit(t, rand.New(rand.NewPCG(seed, 0)), strings.ToValidUTF8(text, "?"))
	})
}

func benchmarkEnv() []string {
	var env []string
	for i := range 60 {
		env = append(env, fmt.Sprintf("SOME_ORDINARY_SETTING_%d=/usr/local/share/%d", i, i))
	}
	for i := range 5 {
		env = append(env, fmt.Sprintf("SERVICE_%d_TOKEN=%s", i, random(30+i)))
	}
	return env
}

func BenchmarkNew(b *testing.B) {
	env := benchmarkEnv()
	b.ReportAllocs()
	for b.Loop() {
		New(env)
	}
}

func BenchmarkAppend(b *testing.B) {
	const log = "%d: Compiling the quick brown fox v1.2.3 (/home/me/src/project/crates/fox)\n" +
		"--- PASS: TestSomethingOrOther/with_a_case (0.01s)\n" +
		"GET https://example.com/api/items?page=2 200 in 12 ms, request 123e4567-e89b-12d3\n"
	for _, c := range []struct {
		name, format string
		piece        int
	}{
		{"log", log, 32 << 10},
		{"log in 80-byte pieces", log, 80},
		{"numbers", "%d\n", 32 << 10},
		{"endless line", strings.ReplaceAll(log, "\n", " "), 32 << 10},
		{"settings", "%d level=info key=item42 token: ident, cacheKey=a1b2c3d4e5 tests passed\n", 32 << 10},
		{"test results", "%d ✓ returns the author's keyboard layout: 12 tests passed\n", 32 << 10},
		{"secrets", "%d " + random(30) + " ghp_" + random(36) + "\n", 32 << 10},
		{"near misses", "%d-sk-eyJ://a:x-api-key=BEGIN ", 32 << 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			var text, dst []byte
			for i := 0; len(text) < 1<<20; i++ {
				text = fmt.Appendf(text, c.format, i)
			}
			m := New(benchmarkEnv())
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				for i := 0; i < len(text); i += c.piece {
					dst = m.Append(dst[:0], text[i:min(i+c.piece, len(text))])
				}
			}
		})
	}
}
