package redact

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// A nameKind is what a name says about its value.
type nameKind int

const (
	plainName    nameKind = iota
	vagueName             // secret-looking, but also a name in programs: "key", "TOKEN_KIND"
	keyName               // "stripeKey", which may as well be a map's key
	tokenName             // "apiKey", "X-Auth-Token"
	secretName            // "client_secret", whose value may have any characters
	passwordName          // its value may have been chosen by a person
)

// nameAnchors are the parts, one of which every secret-looking name has.
const nameAnchors = "key token secret pass pwd _pw _pat jwt cred auth cookie salt webhook"

// The words of names that decide whether a value is a secret.
var (
	secretParts = map[string]nameKind{
		"PASS": passwordName, "PWD": passwordName, "PW": passwordName,
		"PAT": tokenName, "JWT": tokenName, "CREDS": tokenName, "CREDENTIAL": tokenName, "CREDENTIALS": tokenName,
		"KEY": keyName, "KEYS": vagueName, "SECRETS": vagueName, "TOKENS": vagueName, "WEBHOOK": vagueName,
	}
	// These count at the end of a word too, as in PGPASSWORD.
	passwordEndings = strings.Fields("PASSWORD PASSWD PASSPHRASE SSHPASS STOREPASS REQUIREPASS")
	tokenEndings    = strings.Fields("TOKEN APIKEY ACCESSKEY PRIVATEKEY AUTHKEY")
	// These count only as the last word: BASIC_AUTH, but not AUTH_DOMAIN.
	secretLastParts = strings.Fields("AUTH AUTHORIZATION COOKIE SALT")
	// These may follow the word that counts: SECRET_KEY_BASE.
	variantParts = strings.Fields("BASE VALUE DATA STRING HEX B PROD PRODUCTION STAGING LIVE DEV TEST NEW OLD")
	// A name that ends in one of these says something about a secret.
	harmlessLastParts = strings.Fields(`FILE FILENAME PATH DIR DIRECTORY FOLDER HOME LOCATION SOCK SOCKET
		URL URI ENDPOINT HOST REGION NAME USER USERNAME EMAIL TYPE MODE METHOD FORMAT ALGORITHM PROVIDER BACKEND
		STORE HELPER COMMAND CMD PREFIX PROMPT BINDINGS TIMEOUT TTL EXPIRY EXPIRATION ENABLED ARN FINGERPRINT`)
	// A KEY or TOKEN after one of these is no secret, and a KEY after the next surely is.
	harmlessQualifiers = strings.Fields(`PUBLIC PUB PUBLISHABLE CACHE CONFIG PARTITION SORT PRIMARY FOREIGN ROW OBJECT BLOB
		IDEMPOTENCY SOCKET GPG NEXT PAGE CONTINUATION`)
	secretQualifiers = strings.Fields("API ACCESS PRIVATE AUTH MASTER SIGNING ENCRYPTION")
)

// secretValue returns the value of a "NAME=value" entry that should be masked
// wherever it is printed.
func secretValue(entry string) (value string, secret bool) {
	name, value, _ := strings.Cut(entry, "=")
	value = strings.TrimSpace(value)
	return value, utf8.RuneCountInString(value) >= minValue && kindOf([]byte(name)) != plainName &&
		!isPath([]byte(value)) && !isWord([]byte(value))
}

func kindOf(name []byte) nameKind {
	parts, capitals := make([]string, 0, 8), toUpper(name)
	for word, rest := nextWord(name); len(word) > 0; word, rest = nextWord(rest) {
		end := len(name) - len(rest)
		parts = append(parts, capitals[end-len(word):end])
	}
	if len(parts) == 0 || string(name) == "PWD" || describesSecret(parts) {
		return plainName
	}
	last := len(parts) - 1
	for last > 0 && slices.Contains(variantParts, parts[last]) {
		last--
	}
	if slices.Contains(secretLastParts, parts[len(parts)-1]) {
		return tokenName
	}
	if kind := kindOfLastWord(parts[:last+1]); kind != plainName {
		return kind
	}
	for i := range last {
		if kindOfLastWord(parts[:i+1]) != plainName {
			return vagueName
		}
	}
	return plainName
}

// toUpper changes only ASCII, and so keeps every position.
func toUpper(name []byte) string {
	capitals := slices.Clone(name)
	for i, b := range name {
		if lower.has(b) {
			capitals[i] = b - 'a' + 'A'
		}
	}
	return string(capitals)
}

// kindOfLastWord judges the last of the words, in the light of those before it.
func kindOfLastWord(parts []string) nameKind {
	word, qualifiers := parts[len(parts)-1], parts[:len(parts)-1]
	endsIn := func(ending string) bool { return strings.HasSuffix(word, ending) }
	follows := func(set []string) bool {
		return len(qualifiers) > 0 && slices.Contains(set, qualifiers[len(qualifiers)-1])
	}
	switch {
	case (word == "KEY" || word == "TOKEN") && follows(harmlessQualifiers):
		return plainName
	case word == "TOKEN" && follows([]string{"KEY"}) && kindOfLastWord(qualifiers) == plainName: // .NET's PublicKeyToken
		return plainName
	case word == "KEY" && len(qualifiers) == 0:
		return vagueName
	case endsIn("SECRET") || endsIn("SECRETKEY") || word == "KEY" && follows([]string{"SECRET"}):
		return secretName
	case word == "KEY" && follows(secretQualifiers), slices.ContainsFunc(tokenEndings, endsIn):
		return tokenName
	case slices.ContainsFunc(passwordEndings, endsIn):
		return passwordName
	default:
		return secretParts[word]
	}
}

func describesSecret(parts []string) bool {
	last := parts[len(parts)-1]
	if last == "URL" && slices.Contains(parts, "WEBHOOK") {
		return false // knowing the address is all it takes to post there
	}
	return slices.Contains(harmlessLastParts, last)
}

var fileExtensions = wordSet("json yaml yml toml txt pem key pub crt der pfx jks gpg asc png jpg pdf csv zip")

// isPath tells the path of a key file from a secret. Base64 can start with a
// slash too, but has capitals and no dot.
func isPath(value []byte) bool {
	if !(base64URL | dot | slash).all(bytes.TrimPrefix(value, []byte("~"))) {
		return false
	}
	if has(fileExtensions, value[bytes.LastIndexByte(value, '.')+1:]) && dot.occursIn(value) {
		return true
	}
	if hasPrefix(value, "/") {
		return bytes.Count(value, []byte("/")) > 1 && (dot.occursIn(value) || !upper.occursIn(value))
	}
	return hasPrefix(value, "~/") || hasPrefix(value, "./") || hasPrefix(value, "../")
}
