package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The parts of variable names that decide whether a value is a secret.
var (
	secretParts = []string{
		"KEY", "KEYS", "PASS", "PWD", "PW", "PAT", "JWT", "CREDS", "CREDENTIAL", "CREDENTIALS", "SECRETS", "TOKENS", "WEBHOOK",
	}
	// These count at the end of a part too, as in PGPASSWORD.
	secretEndings = []string{
		"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "SSHPASS", "STOREPASS",
		"APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "AUTHKEY",
	}
	// These count only as the last part: BASIC_AUTH, but not AUTH_DOMAIN.
	secretLastParts = []string{"AUTH", "AUTHORIZATION", "COOKIE", "SALT"}
	// A name that ends in one of these says something about a secret.
	harmlessLastParts = []string{
		"FILE", "FILENAME", "PATH", "DIR", "DIRECTORY", "FOLDER", "HOME", "LOCATION", "SOCK", "SOCKET",
		"URL", "URI", "ENDPOINT", "HOST", "REGION", "NAME", "USER", "USERNAME", "EMAIL",
		"TYPE", "MODE", "METHOD", "FORMAT", "ALGORITHM", "PROVIDER", "BACKEND", "STORE", "HELPER", "COMMAND", "CMD",
		"PREFIX", "PROMPT", "BINDINGS", "TIMEOUT", "TTL", "EXPIRY", "EXPIRATION", "ENABLED",
	}
	harmlessKeys = []string{"PUBLIC", "PUBLISHABLE", "CACHE", "CONFIG", "PARTITION", "SORT"}
)

// secretValue returns the value of a "NAME=value" entry that should be masked.
func secretValue(entry string) (string, bool) {
	name, value, _ := strings.Cut(entry, "=")
	value = strings.TrimSpace(value)
	return value, len(value) >= minValue && isSecretName(name) &&
		utf8.RuneCountInString(value) >= minValue && !isPath(value)
}

func isSecretName(name string) bool {
	parts := nameParts(make([]string, 0, 8), name)
	if len(parts) == 0 || name == "PWD" {
		return false
	}
	secret := slices.Contains(secretLastParts, parts[len(parts)-1])
	for i, part := range parts {
		if part == "KEY" && i > 0 && slices.Contains(harmlessKeys, parts[i-1]) {
			continue
		}
		secret = secret || isSecretPart(part)
	}
	return secret && !describesSecret(parts)
}

func isSecretPart(part string) bool {
	return slices.Contains(secretParts, part) ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(part, ending) })
}

func describesSecret(parts []string) bool {
	last := parts[len(parts)-1]
	if last == "URL" && slices.Contains(parts, "WEBHOOK") {
		return false // knowing the address is all it takes to post there
	}
	return slices.Contains(harmlessLastParts, last)
}

// nameParts appends the words of a name in any case style to dst, in upper case.
func nameParts(dst []string, name string) []string {
	for name != "" {
		n := 0
		for n < len(name) && letter.has(name[n]) && (n == 0 || !lower.has(name[n-1]) || !upper.has(name[n])) {
			n++
		}
		if n > 0 {
			dst = append(dst, strings.ToUpper(name[:n]))
		}
		name = name[max(n, 1):]
	}
	return dst
}

// isPath tells the path of a key file from a secret. Base64 can start with a
// slash too, but has capitals and no dot.
func isPath(value string) bool {
	if rest := []byte(strings.TrimPrefix(value, "~")); !(base64URL | dot | slash).all(rest) {
		return false
	}
	if strings.HasPrefix(value, "/") {
		return strings.Count(value, "/") > 1 && (strings.Contains(value, ".") || value == strings.ToLower(value))
	}
	return strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../")
}
