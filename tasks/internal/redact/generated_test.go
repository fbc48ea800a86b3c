package redact

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var seed = flag.Uint64("seed", 1, "for the secrets that TestGeneratedSecretsAreMasked makes up")

const (
	digits     = "0123456789"
	lowerCase  = "abcdefghijklmnopqrstuvwxyz"
	upperCase  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base62     = digits + lowerCase + upperCase
	hexDigits  = digits + "abcdef"
	allSymbols = "!#$%&()*+,-./:;<=>?@[]^_{|}~"
)

// A generator makes up values as a tool or a person would.
type generator struct{ *rand.Rand }

func (g generator) of(alphabet string, least, most int) string {
	b := make([]byte, least+g.IntN(most-least+1))
	for i := range b {
		b[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(b)
}

func (g generator) pick(choices string) string {
	fields := strings.Fields(choices)
	return fields[g.IntN(len(fields))]
}

func (g generator) tokens() map[string]string {
	hex := func(n int) string { return g.of(hexDigits, n, n) }
	return map[string]string{
		"base62":   g.of(base62, 16, 64),
		"base64":   g.of(base62+"+/", 43, 43) + "=",
		"base32":   g.of(upperCase+"234567", 26, 32),
		"base36":   g.of(lowerCase+digits, 20, 40),
		"hex":      g.of(hexDigits, 24, 64),
		"UUID":     strings.Join([]string{hex(8), hex(4), hex(4), hex(4), hex(12)}, "-"),
		"prefixed": g.pick("acme_live_ key- pat. 12|") + g.of(base62+"-_", 24, 40),
	}
}

func (g generator) passwords() map[string]string {
	return map[string]string{
		"short":        g.of(base62, 10, 16),
		"some symbols": g.of(base62+"!@#$%^&*", 12, 24),
		"all symbols":  g.of(base62+allSymbols, 16, 32),
		"chosen":       g.pick("Summer hunter Tr0ub4dor blueWhale letmein") + g.of(digits, 1, 4) + g.of("!#", 0, 1),
		"hex":          g.of(hexDigits, 16, 32),
	}
}

const (
	tokenNames    = "ACME_API_KEY GITHUB_TOKEN JWT_SECRET STRIPE_KEY SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY OAUTH_CLIENT_SECRET ENCRYPTION_KEY_2 PRIVATE_TOKEN X_API_KEY"
	passwordNames = "DB_PASSWORD PGPASSWORD SMTP_PASS MYSQL_PWD ADMIN_PASSWD GPG_PASSPHRASE"
)

// spellings returns a variable's name as other notations write it.
func spellings(name string) *strings.Replacer {
	parts := strings.Split(strings.ToLower(name), "_")
	var titles []string
	for _, part := range parts {
		titles = append(titles, strings.ToUpper(part[:1])+part[1:])
	}
	return strings.NewReplacer(
		"A_B", name, "a_b", strings.Join(parts, "_"), "a-b", strings.Join(parts, "-"), "a.b", strings.Join(parts, "."),
		"A-B", strings.ReplaceAll(name, "_", "-"), "Aa-Bb", strings.Join(titles, "-"),
		"aB", parts[0]+strings.Join(titles[1:], ""), "AaBb", strings.Join(titles, ""))
}

// In a format, § is the value and the other marks are those of spellings.
var (
	namedFormats = []string{
		"A_B=§", `A_B="§"`, "A_B='§' # rotated", "A_B=§␍", "export A_B=§", `declare -x A_B="§"`, "+A_B=§", ".env:3:A_B=§",
		"+ A_B=§ ./run", "docker run -e A_B=§ app", "      - A_B=§", `["HOME=/root","A_B=§","TERM=xterm"]`, "ENV A_B=§",
		"  a_b: §", `  aB: "§"`, "  A_B: '§'", "A_B:          §", "    - name: A_B\n      value: §", "  - a-b: § # rotated",
		`  "aB": "§",`, `{"id":7,"a_b":"§","x":1}`, `{\"AaBb\":\"§\"}`, "{'a_b': '§'}", `{"name": "A_B", "value": "§"}`, `:a_b => "§",`,
		`a_b = "§"`, "a_b = §", "app.a.b=§", `<add key="AaBb" value="§" />`, "level=info a_b=§ took=3ms", "run --a-b=§ -v", "run --a-b § -v",
		"Server=db;AaBb=§;User Id=app", "jdbc:mysql://db/app?user=app&aB=§&ssl=true",
	}
	tokenFormats = []string{
		"A-B: §", "> Aa-Bb: §", "< a-b: §", `curl -H "Aa-Bb: §" host`, "Aa-Bb:\t§", "https://host/x?a_b=§&page=2", "<aB>§</aB>",
		"> Authorization: Bearer §", `{"authorization":"bearer §"}`, "Authorization: §", "using Bearer §", "//host/:_authToken=§", "Cookie: session=§; a=b",
	}
	passwordFormats = []string{
		"postgres://app:§@db:5432/app", "A_URL=redis://:§@cache", `"mongodb+srv://app:§@c0.example.net/db?w=majority"`,
		"origin\thttps://ci:§@example.com/a/b.git (fetch)", "app:§@tcp(db:3306)/app", "curl -u 'admin:§' host",
	}
)

// shows reports whether masked has four characters in a row of the value that the format has not.
func shows(masked, value, format string) bool {
	for i := range len(value) - 3 {
		if part := value[i : i+4]; strings.Contains(masked, part) && !strings.Contains(format+Mask, part) {
			return true
		}
	}
	return false
}

// TestGeneratedSecretsAreMasked counts misses. Chance makes some random values read as words or code.
func TestGeneratedSecretsAreMasked(t *testing.T) {
	g, m := generator{rand.New(rand.NewPCG(*seed, 0))}, New(nil)
	tried, missed := map[string]int{}, map[string]int{}
	try := func(what, names string, formats []string, values func() map[string]string) {
		for range 20 {
			for _, format := range formats {
				format = spellings(g.pick(names)).Replace(format)
				for kind, value := range values() {
					line := strings.Replace(format, "§", value, 1)
					tried[what+", "+kind]++
					if shows(m.Text(line), value, format) {
						missed[what+", "+kind]++
						t.Logf("missed: %s", line)
					}
				}
			}
		}
	}
	try("token", tokenNames, append(namedFormats, tokenFormats...), g.tokens)
	try("password", passwordNames, append(namedFormats, passwordFormats...), g.passwords)

	allTried, allMissed := 0, 0
	for kind, n := range tried {
		t.Logf("%s: %d of %d missed", kind, missed[kind], n)
		assert.LessOrEqual(t, missed[kind]*25, n, kind)
		allTried, allMissed = allTried+n, allMissed+missed[kind]
	}
	t.Logf("in all: %d of %d missed", allMissed, allTried)
	assert.LessOrEqual(t, allMissed*200, allTried)
}
