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

func TestSourceAndTemplatesAreLeftAlone(t *testing.T) {
	source, err := os.ReadFile("testdata/source.txt")
	require.NoError(t, err)

	for line := range strings.Lines(string(source)) {
		assertMasks(t, New(nil), line, line)
	}
}
