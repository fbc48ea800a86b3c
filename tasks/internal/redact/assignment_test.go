package redact

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPrintedEnvFileIsMasked(t *testing.T) {
	const file = "# for the shop\nDEBUG=true\nDB_PASSWORD=§\nACME_API_KEY=\"§\"\nPORT=8080\nGIT_SHA=3f68c9b1d0a24c7e9b8f5a6d4e3c2b1a\nEMPTY_TOKEN=\n"
	for _, value := range []string{random(12), random(5000), "hunter2", "Summer2024!", "myS3cretPass!", "84739201756", "x7$K(p!{2]+;a=&"} {
		assertMasks(t, New(nil), strings.ReplaceAll(file, "§", Mask), strings.ReplaceAll(file, "§", value))
	}
}

func TestOnlyTheValueIsMasked(t *testing.T) {
	for _, format := range append(namedFormats, tokenFormats...) {
		format = spellings("ACME_API_KEY").Replace(format)
		if strings.HasPrefix(format, "Cookie") {
			continue // its value starts with the cookie's name
		}
		assertMasks(t, New(nil), strings.Replace(format, "§", Mask, 1), strings.Replace(format, "§", random(24), 1))
	}
}

func TestOtherSpellingsAreMasked(t *testing.T) {
	for _, format := range []string{
		"X-API-KEY: §", "Private-Token: §", "secretAccessKey: '§',", "aws_secret_access_key          = §", "x-api-key:          §", "token          §",
		"<stripeKey>§</stripeKey>", "login me password §", "CREATE USER a PASSWORD '§';",
	} {
		assertMasks(t, New(nil), strings.Replace(format, "§", Mask, 1), strings.Replace(format, "§", random(40), 1))
	}
	assertMasks(t, New(nil), "Authorization: Bearer [redacted], Bearer [redacted]", "Authorization: Bearer 12|"+random(40)+", Bearer 12|"+random(40))
}

func TestPasswordOfPlainWordsIsMaskedInSettings(t *testing.T) {
	for _, format := range []string{
		"DB_PASSWORD=§", `export DB_PASSWORD="§"`, ".env:3:SMTP_PASS=§␍", "PGPASSWORD=§ psql", "JWT_SECRET=§", "      POSTGRES_PASSWORD: §",
		`DB_PASSWORD = "§"`, "  password: §", "db.yml:4:  password: § # rotated", "+  db_password: §", "password=§", "password = §",
		"spring.datasource.password=§", "run --password=§ -v", "     3\tDB_PASSWORD=§", "mysql -uroot -p§ shop", "mysql -e 'select 1;' -uroot -p§",
		"sshpass -p § ssh devbox mkdir -p releases2024", "docker login -u ci -p § && mkdir -p releases2024", "redis-cli -h cache -a § ping",
		"db.internal:5432:shop:app:§", "*:*:*:app:§", ".pgpass:2:10.0.0.7:6432:*:app@host:§", "postgres://app:§@db.internal/x",
		"machine git.example.com login ada password §", "machine git.example.com\n  login ada\n  password §",
		"Server=db;User Id=app;Password=§;", "jdbc:postgresql://db/shop?user=app&password=§&ssl=true",
	} {
		for _, value := range []string{"sunshine", "monkey", "my-dog-rex", "otter-pw"} {
			assertMasks(t, New(nil), strings.Replace(format, "§", Mask, 1), strings.Replace(format, "§", value, 1))
		}
		for _, value := range []string{"postgres", "changeme", "your-password", "my-secret-pw", "mysecretpassword", "${DB_PW}"} {
			line := strings.Replace(format, "§", value, 1)
			assertMasks(t, New(nil), line, line)
		}
	}
	assertMasks(t, New(nil), `{"password": "[redacted]"} <password>[redacted]</password>`, `{"password": "sunshine"} <password>sunshine</password>`)
	assertMasks(t, New([]string{"DB_PASSWORD=sunshine"}), "is [redacted], not sunshines", "is sunshine, not sunshines")
}

func TestTokensInURLsAreMasked(t *testing.T) {
	for _, format := range []string{
		"origin\thttps://§@git.example.com/a/b.git (fetch)", "https://§:x-oauth-basic@example.com", "https://§:@example.com",
		"https://b.example/k?X-Amz-Expires=60&X-Amz-Signature=§&x=1", "https://b.example/k?X-Goog-Signature=§", "https://b.example/k?sv=1&sig=§",
	} {
		for _, value := range []string{random(20), "5f0c9e1ab37d48c2a6e0b9d45f0c9e1ab37d48c2"} {
			assertMasks(t, New(nil), strings.Replace(format, "§", Mask, 1), strings.Replace(format, "§", value, 1))
		}
	}
}

func TestSourceAndTemplatesAreLeftAlone(t *testing.T) {
	source, err := os.ReadFile("testdata/source.txt")
	require.NoError(t, err)

	for line := range strings.Lines(string(source)) {
		assertMasks(t, New(nil), line, line)
	}
}
