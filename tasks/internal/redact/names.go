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
	passwordWords = wordSet("pass pwd pw")
	tokenWords    = wordSet("pat jwt creds credential credentials")
	vagueWords    = wordSet("keys secrets tokens webhook")
	amountWords   = wordSet("max min num")
	webhook       = wordSet("webhook")
	// These count only as the last word: BASIC_AUTH, but not AUTH_DOMAIN.
	secretLastWords = wordSet("auth authorization cookie salt")
	// These may follow the word that counts: SECRET_KEY_BASE.
	variantWords = wordSet("base value data string hex b prod production staging live dev test new old")
	// A name that ends in one of these says something about a secret.
	harmlessLastWords = wordSet(`file filename path dir directory folder home location sock socket
		url uri endpoint host region name user username email type mode method format algorithm provider backend
		store helper command cmd prefix prompt bindings timeout ttl expiry expiration enabled arn fingerprint
		project namespace bucket table header issuer audience scope version limit length size count budget`)
	// A key or token after one of these is no secret, and a key after the next surely is.
	harmlessQualifiers = wordSet(`public pub publishable cache config partition sort primary foreign row object blob
		idempotency socket gpg next page continuation project issue routing translation`)
	secretQualifiers = wordSet("api access private auth master signing encryption")
)

// secretValue returns the value of a "NAME=value" entry that should be masked
// wherever it is printed.
func secretValue(entry string) (value string, secret bool) {
	name, value, _ := strings.Cut(entry, "=")
	value = strings.TrimSpace(value)
	if utf8.RuneCountInString(value) < minValue {
		return value, false
	}
	switch kind, text := kindOf([]byte(name)), []byte(value); {
	case kind == plainName || isPath(text):
		return value, false
	case digit.all(text) && len(text) < minKey:
		return value, kind > keyName && !mentions([]byte(name), amountWords)
	case isWord(text) || letter.all(text) && isGeneric(text):
		return value, kind >= secretName && isOwnWords(text)
	default:
		return value, kind > keyName || !isSlug(text)
	}
}

// isSlug reports whether a value is a short name of joined words, such as "acme-web" or "eu-west-1".
func isSlug(value []byte) bool {
	const maxSlug, maxAbbreviation = 19, 3 // a longer one may be a passphrase
	parts := bytes.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune("-_./:", c) })
	isMixed := func(part []byte) bool {
		return !letter.all(part) && !digit.all(part) && (len(part) > maxAbbreviation || !alnum.all(part))
	}
	return len(value) <= maxSlug && len(parts) > 1 && !slices.ContainsFunc(parts, isMixed) && !isRandom(value) && !mentions(value, secretWords)
}

func kindOf(name []byte) nameKind {
	words := make([][]byte, 0, 8)
	for word, rest := nextWord(name); len(word) > 0; word, rest = nextWord(rest) {
		words = append(words, word)
	}
	if len(words) == 0 || string(name) == "PWD" {
		return plainName
	}
	last := len(words) - 1
	// Knowing a webhook's address is all it takes to post there.
	isWebhookURL := is(words[last], "url") && mentions(name, webhook)
	if has(harmlessLastWords, words[last]) && !isWebhookURL {
		return plainName
	}
	if has(secretLastWords, words[last]) {
		return tokenName
	}
	for last > 0 && has(variantWords, words[last]) {
		last--
	}
	if kind := kindOfLastWord(words[:last+1]); kind != plainName {
		return kind
	}
	for i := range last {
		if kindOfLastWord(words[:i+1]) != plainName {
			return vagueName
		}
	}
	return plainName
}

// kindOfLastWord judges the last of the words, in the light of those before it.
func kindOfLastWord(words [][]byte) nameKind {
	word, earlier := words[len(words)-1], words[:len(words)-1]
	var qualifier []byte
	if len(earlier) > 0 {
		qualifier = earlier[len(earlier)-1]
	}
	switch {
	case is(word, "key"):
		return kindOfKey(qualifier)
	case is(word, "token") && has(harmlessQualifiers, qualifier):
		return plainName
	case is(word, "token") && is(qualifier, "key") && kindOfLastWord(earlier) == plainName: // .NET's PublicKeyToken
		return plainName
	case endsIn(word, "secret", "secretkey"):
		return secretName
	case endsIn(word, "token", "apikey", "accesskey", "privatekey", "authkey") || has(tokenWords, word):
		return tokenName
	case endsIn(word, "password", "passwd", "passphrase", "sshpass", "storepass", "requirepass") || has(passwordWords, word):
		return passwordName
	case has(vagueWords, word):
		return vagueName
	default:
		return plainName
	}
}

func kindOfKey(qualifier []byte) nameKind {
	switch {
	case len(qualifier) == 0:
		return vagueName
	case has(harmlessQualifiers, qualifier):
		return plainName
	case is(qualifier, "secret"):
		return secretName
	case has(secretQualifiers, qualifier):
		return tokenName
	default:
		return keyName
	}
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
