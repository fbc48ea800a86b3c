package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// random returns n letters and digits, the same on each run.
func random(n int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	r, b := rand.New(rand.NewPCG(1, uint64(n))), make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func tokens() []string {
	return []string{
		"ghp_" + random(36), "ghs_" + random(36), "github_pat_" + random(22) + "_" + random(59),
		"glpat-" + random(20), "glpat-" + random(27) + ".01." + random(9),
		"AKIA" + strings.ToUpper(random(16)), "ASIA" + strings.ToUpper(random(16)),
		"xoxb-" + "1234567890-1234567890-" + random(24), "xapp-1-" + random(40),
		"sk-" + random(48), "sk-proj-" + random(9) + "_" + random(90), "sk-ant-api03-" + random(93), "sk-or-v1-" + random(64),
		"AIza" + random(35), "ya29." + random(100), "GOCSPX-" + random(28),
		"sk_live_" + random(24), "rk_test_" + random(99), "whsec_" + random(32),
		"npm_" + random(36), "pypi-AgE" + random(150), "hf_" + random(34), "gsk_" + random(52),
		"dckr_pat_" + random(27), "hvs." + random(90), "SG." + random(22) + "." + random(43),
		"AGE-SECRET-KEY-" + strings.ToUpper(random(59)),
		"eyJ" + random(33) + ".eyJ" + random(5000) + "." + random(43),
	}
}

func TestTokensAreMasked(t *testing.T) {
	m := New(nil)
	for _, token := range tokens() {
		for _, around := range []string{"@", "key=@\nnext", `{"a":"x\n@"}`, "It is @.", "?t%3D@&u", "https://@#", "鍵@です"} {
			assertMasks(t, m, strings.Replace(around, "@", Mask, 1), strings.Replace(around, "@", token, 1))
		}
	}
}

func TestCredentialsAreMaskedAfterTheirLabel(t *testing.T) {
	m := New(nil)
	for _, around := range []string{
		"> Authorization: Bearer §", `curl -H "authorization: token §" x`, `{"Authorization": "Basic §"}`,
		"Proxy-Authorization: basic §", "HTTP_AUTHORIZATION=Bearer §", `req.Header.Set("Authorization", "Bot §")`,
		"using Bearer §", "x-api-key: §", "aws_secret_access_key = §", `"SecretAccessKey": "§",`,
		"//registry.example/:_authToken=§", "https://hooks.slack.com/services/§",
	} {
		assertMasks(t, m, strings.Replace(around, "§", Mask, 1), strings.Replace(around, "§", random(20)+"/+"+random(9)+"=", 1))
	}
}

func TestPasswordsInURLsAreMasked(t *testing.T) {
	m := New(nil)
	for _, around := range []string{
		"postgres://app:§@db:5432/app", "redis://:§@cache", "'https://me:§@example.com/@scope/x', me@example.com",
		"http://a:80 amqp://u:§@b",
	} {
		for _, password := range []string{
			"1234", "s3cret", "swordfish", "p@ss", "a#b?c", "ab:cd", "ab/cd+e=", "%40ü", "$ecret", "#1", random(2000),
			"12/Xq7vB2k", "7#Xq7vB2k", "/Xq7vB2k", "Xq@7v/B2k", "Xq/7v:B2k", "a@b#c/d9",
			"pass/word", "pass#word", "p@ss/w0rd", "12/ab", "Test1234!", "my-s3cret-pw",
		} {
			assertMasks(t, m, strings.Replace(around, "§", Mask, 1), strings.Replace(around, "§", password, 1))
		}
	}
	assertMasks(t, m, "smtp://me@example.com:[redacted]@mail", "smtp://me@example.com:s3cret@mail")
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	m := newDemo()
	for _, text := range []string{
		"commit 3f68c9b1d0a24c7e9b8f5a6d4e3c2b1a09876543",
		"123e4567-e89b-12d3-a456-426614174000 sha512-" + random(86) + "==",
		"task-runner-with-a-long-name disk-usage-0123456789abcdef0123456789",
		"sk-learn-is-a-library-for-python-3 sk-SK.messages.json task_test_abcdefghijklmnopqrstuvwxyz",
		"npm_config_registry npm_package_devDependencies_typescript hf_hub_download_with_progress_bar",
		"ASIAPACIFIC EURASIANECONOMICUNIONXX keyJar.getSomethingLong().value SG.SomeNamespace.SomeLongerClassName",
		"http://localhost:3000/@vite/client http://localhost:3000?email=a@b.c http://localhost:$PORT/@fs/x",
		"https://example.com/@user ssh://git@example.com:22/x git+ssh://git@example.com:org/repo@v1",
		"http://[::1]:80/@x file://C:/Users/a@b docker://alpine:3@sha256:0123 http://u:@h",
		"https://ci:${CI_TOKEN}@example.com https://ci:$CI_TOKEN@example.com",
		`{"url":"http://localhost:3000","mail":"a@b.c"} http://host:80 a@b.c`,
		"Authorization: Bearer $TOKEN, authorization: basic information. Authorization token verification2 failed",
		"Bearer authentication_is_not_configured BearerTokenAuthenticationFilter2 secret_access_key = settings.aws_secret",
		"-----BEGIN CERTIFICATE-----\n" + random(64) + "\n-----END CERTIFICATE-----",
		"-----BEGIN PUBLIC KEY-----\n" + random(64) + "\nBEGIN TRANSACTION;",
		"a uri like dotenv://:key_1234@dotenvx.com/vault, or uri.replace(/(proxyPassword=)([^&]+)/gi, x)",
		"", "\n\n", "e", "://", "://:", "\xff\x80\x00",
	} {
		assertMasks(t, m, text, text)
	}
}
