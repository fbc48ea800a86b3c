package redact

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const demoValue = "correct-horse-staple"

func newDemo() *Masker { return New([]string{"PATH=/usr/bin:/bin", "DEMO_TOKEN=" + demoValue}) }

// inPieces masks text as a stream of pieces of n bytes.
func inPieces(m *Masker, text string, n int) string {
	var out []byte
	for ; len(text) > n; text = text[n:] {
		out = m.Append(out, []byte(text[:n]))
	}
	return string(m.Flush(m.Append(out, []byte(text))))
}

// assertMasks checks a text alone and as a stream that comes byte by byte.
func assertMasks(t *testing.T, m *Masker, want, text string) {
	t.Helper()
	assert.Equal(t, want, m.Text(text))
	assert.Equal(t, want, inPieces(m, text, 1), "as a stream")
}

func TestSecretLookingNamesAreMasked(t *testing.T) {
	for name := range strings.FieldsSeq(`
		TOKEN GITHUB_TOKEN DEMO_KEY API_KEY_2 KEY1 AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS SSHPASS
		npm_config__authToken apiKey OPENAI_APIKEY SERVICE_CREDENTIALS SECRET_KEY_BASE GPG_PASSPHRASE AZURE_PAT
		BASIC_AUTH SLACK_WEBHOOK_URL VAULT_SECRET_ID spring.datasource.password TF_VAR_db_password`) {
		assertMasks(t, New([]string{name + "=" + demoValue}), "is [redacted].", "is "+demoValue+".")
	}
}

func TestOtherVariablesAreLeftAlone(t *testing.T) {
	for name := range strings.FieldsSeq(`
		PWD OLDPWD PATH SSH_AUTH_SOCK GIT_AUTHOR_NAME KEYBOARD_LAYOUT TOKENIZERS_PARALLELISM GITHUB_TOKEN_FILE
		XAUTHORITY SSH_ASKPASS MONKEY COMPASS_HOME PASSWORD_STORE_DIR GIT_CONFIG_KEY_0 STRIPE_PUBLIC_KEY TOKEN_URL
		GNOME_KEYRING_CONTROL AUTH_DOMAIN SECRET_NAME _ 1`) {
		assert.Equal(t, demoValue, New([]string{name + "=" + demoValue}).Text(demoValue), name)
	}
	for _, value := range []string{"42", "1234567", "äöüäöüä", "", "         ", "/home/me/key.json", "~/.ssh/id_rsa", "/run/secrets/db"} {
		text := "<" + value + "> of 420"
		assert.Equal(t, text, New([]string{"DEMO_KEY=" + value, "NO_VALUE_KEY", "="}).Text(text))
	}
}

func TestHarmlessValuesOfSecretLookingNamesAreLeftAlone(t *testing.T) {
	for entry := range strings.FieldsSeq(`
		PROJECT_KEY=acme-web SONAR_PROJECT_KEY=acme-corporation_web-shop TENANT_KEY=acme-k8s-prod REGION_KEY=eu-west-1 APP_KEY=sunshine
		MAX_TOKENS=10000000 MAX_OUTPUT_TOKEN=10000000 TOKEN_BUDGET=10000000 TOKEN_ISSUER=auth.example.com USE_PASSWORD=disabled`) {
		_, value, _ := strings.Cut(entry, "=")
		text := entry + "\nsrc/" + value + "/main.go"
		assertMasks(t, New([]string{entry}), text, text)
	}
}

func TestKnownValues(t *testing.T) {
	long := strings.Repeat("€1", 5000)
	for name, c := range map[string]struct{ env, text, want string }{
		"inside a word":      {"A_KEY=abcdefgh", "xabcdefghx", "x[redacted]x"},
		"with an equals":     {"A_KEY=ab=cd=ef", "ab=cd=ef\n", "[redacted]\n"},
		"like a path":        {"A_KEY=/aB3/x9Zq+w", "/aB3/x9Zq+w", "[redacted]"},
		"not ASCII":          {"A_KEY=пароль日本", "«пароль日本»", "«[redacted]»"},
		"padded":             {"A_KEY=abcdefgh \n", "abcdefgh\n", "[redacted]\n"},
		"overlapping":        {"A_KEY=abcdefgh;B_KEY=efghijkl", "abcdefghijkl!", "[redacted]!"},
		"prefix of another":  {"A_KEY=abcdefgh;B_KEY=abcdefghij", "abcdefghij abcdefghi", "[redacted] [redacted]i"},
		"several lines":      {"A_KEY=first line\r\n  second line\nend9\n}", "first line\n  second line\nend9\n} bend9", "[redacted]\n  [redacted]\n[redacted]\n} bend9"},
		"lines in JSON":      {"A_KEY=first line\nsecond line", `"first line\nsecond line"`, `"[redacted]\n[redacted]"`},
		"very long":          {"A_KEY=" + long + "end", "<" + long + "end>", "<[redacted]>"},
		"user of a URL":      {"A_KEY=abcdefgh", "ftp://abcdefgh:s3cret@host", "ftp://[redacted]:[redacted]@host"},
		"with invalid bytes": {"A_KEY=abcdefgh\xe2", "abcdefgh€", "[redacted]€"},
	} {
		t.Run(name, func(t *testing.T) { assertMasks(t, New(strings.Split(c.env, ";")), c.want, c.text) })
	}
}

func TestValueThatIsAWordIsLeftAlone(t *testing.T) {
	for word := range strings.FieldsSeq("postgres password changeme development localhost minioadmin rabbitmq Password EXAMPLES") {
		text := "POSTGRES_PASSWORD=" + word + "\n/usr/lib/" + word + "ql\n" + word + " is ready"
		assertMasks(t, New([]string{"POSTGRES_PASSWORD=" + word}), text, text)
	}
}

func TestLongPartOfAKnownValueIsMasked(t *testing.T) {
	token := random(40)
	m := New([]string{"A_TOKEN=" + token, "B_TOKEN=" + demoValue, "C_KEY=production-cluster-of-the-shop", "E_KEY=test-password", "F_KEY=hunter2024", "D_KEY=пароль-от-всего-на-свете"})
	for from := range len(token) - 16 {
		assertMasks(t, m, "<[redacted]>", "<"+token[from:from+16]+">")
	}
	assertMasks(t, m, "done ok[redacted] [redacted]… #[redacted]", "done ok"+demoValue[1:]+" "+demoValue[:17]+"… #ароль-от-всего-на-свете")
	assertMasks(t, m, "X[redacted]", "Xunter2024")
	kept := "production-cluster correct-horse reset-password " + token[:minRemnant-1]
	assertMasks(t, m, kept, kept)
}

func TestSecretInputIsMaskedFromThenOn(t *testing.T) {
	m := New(nil)
	assert.Equal(t, "hunter2\n", string(m.Append(nil, []byte("hunter2\ngot hunter2"))))

	m.Add("hunter2\n")
	m.Add("\n")
	m.Add("pw\r\n1234")

	assert.Equal(t, "got [redacted]", string(m.Flush(nil)))
	assertMasks(t, m, "pwd a=[redacted] x[redacted]x [redacted]", "pwd a=pw x1234x pw")
}

func TestSecretInputIsBounded(t *testing.T) {
	m := newDemo()
	var lines strings.Builder
	for i := range maxTyped {
		fmt.Fprintf(&lines, "<%d-line>\n", i)
	}
	m.Add(lines.String())
	m.Add("<0-line>")
	m.Add("newest")

	assert.Len(t, m.secrets.typed, maxTyped)
	assert.Equal(t, "[redacted] <1-line> [redacted] [redacted]", m.Text("<0-line> <1-line> newest "+demoValue))
}

func TestEndlessLineWithholdsABoundedTail(t *testing.T) {
	m, chunk := newDemo(), []byte(strings.Repeat("🚀€", 100))
	withheld := 0
	for range 1000 {
		out := m.Append(nil, chunk)
		withheld += len(chunk) - len(out)
		require.True(t, utf8.Valid(out))
		require.LessOrEqual(t, withheld, 16<<10)
		require.LessOrEqual(t, len(m.stream.buf), 3*lookahead)
	}
	assert.Len(t, m.Flush(nil), withheld)
}

func TestPeekShowsPromptsWhole(t *testing.T) {
	for _, line := range []string{
		"Continue? [y/N]", "user@host:~$", "ok", "Password:", ">>>", "cor", "sk-", "ASIA", "Bearer", "npm_", "Authorization:",
		"Local: http://localhost:3000", "(http://127.0.0.1:8080)", "http://[::1]:5173", "http://localhost:3000/app", "task-runner",
		"API key: (optional)", "Token: none", "Password for 'https://me@example.com':",
	} {
		assert.Equal(t, "done\n"+line, string(newDemo().Peek(nil, []byte("done\n"+line))))
	}
}

func TestPeekWithholdsTheStartOfASecret(t *testing.T) {
	for live, want := range map[string]string{
		"is corr":                     "is ",
		"is correct-horse-stapl":      "is ",
		"is correct-horse-staple":     "is [redacted]",
		"is correct-horse\n":          "is correct-horse\n",
		"is correct-horse battery":    "is correct-horse battery",
		"is gh" + "p_a1B2":            "is ",
		"is eyJhbGci":                 "is ",
		"DB_PASSWORD=x7Qk":            "DB_PASSWORD=",
		"db://me:hunt":                "db://me:",
		"Authorization: Bearer abc1":  "Authorization: Bearer ",
		begin("RSA") + "\nMIIEowIB":   begin("RSA") + "\n[redacted]",
		begin("RSA") + "\n  MIIEowIB": begin("RSA") + "\n  [redacted]",
		begin("RSA") + "\n    MIIEow": begin("RSA") + "\n    ",
	} {
		assert.Equal(t, want, string(newDemo().Peek(nil, []byte(live))), live)
	}
}

func TestPeekAndTextLeaveTheStreamAlone(t *testing.T) {
	m := newDemo()
	out := m.Append(nil, []byte("one\ntwo correct-ho"))

	assert.Equal(t, "> two [redacted]!", string(m.Peek([]byte("> "), []byte("rse-staple!"))))
	assert.Equal(t, "rse-staple", m.Text("rse-staple"))

	assert.Equal(t, "one\ntwo correct-house\n", string(m.Append(out, []byte("use\n"))))
}

func TestFlushStartsANewStream(t *testing.T) {
	m := newDemo()
	text := begin("EC") + "\ncorrect-horse"
	assert.Equal(t, "[", inPieces(m, "[", 1))
	assert.Equal(t, text, inPieces(m, text, 7))

	assert.Equal(t, "-staple\n"+random(64)+" [redacted]", inPieces(m, "-staple\n"+random(64)+" "+demoValue, 7))
}

func TestAppendDoesNotAllocate(t *testing.T) {
	m, dst := newDemo(), make([]byte, 0, 1024)
	line := []byte("GET https://me:s3cret@example.com/ with " + demoValue + "\n")

	assert.Zero(t, testing.AllocsPerRun(100, func() { m.Append(dst, line) }))
}
