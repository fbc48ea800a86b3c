package redact

// This file knows the words that docs, tests and services have in the place of a password.

var (
	// One of placeholders makes a value a stand-in. People put modest ones in real passwords too.
	placeholders = wordSet(`your example sample dummy fake mock placeholder changeme changeit replace insert todo here
		invalid wrong redacted`)
	modestPlaceholders = wordSet(`my test testing demo dev change some foo bar baz hidden`)
	secretWords        = wordSet(`password passwd passphrase pass pwd pw secret token key apikey auth credentials user username`)
	// fillers go with those, or are well-known defaults.
	fillers = wordSet(`a an the me it this to in is not no for only please new old other very super top strong secure safe
		long random real bad good correct api app access client private server proxy db database sql mail smtp jwt
		bearer session refresh id name value string local localhost development production prod staging default
		admin root guest postgres postgresql mysql mariadb mongo mongodb redis oracle elastic minio grafana rabbitmq
		influxdb keycloak clickhouse cockroachdb localstack nextcloud cassandra wordpress airflow vagrant
		ubuntu docker android examples anonymous mosquitto`)  //nolint:misspell // mosquitto is the broker
	// stateWords follow a password's name in programs, forms and messages.
	stateWords = wordSet(`true false none null undefined empty blank unset missing unknown required optional enabled disabled
		always never prompt ignore ignored incorrect expired accepted rejected failed changed updated hashed encrypted encoded
		masked plain plaintext cleartext boolean number object buffer bytes text stored current previous original
		generated provided entered answer result response candidate confirm confirmation function nullable
		sufficient requisite include normal inherit system keyring keychain environment`)
)

// isStandIn reports whether a value says in words that it is no real secret:
// "your-api-key" or "test123", but not "my-dog-rex".
func isStandIn(value []byte) bool {
	words := value[:len(value)-digit.runAtEnd(value)]
	odd, all := oddPairs(words)
	if !(letter | dash | dot | space).all(words) || odd*2 >= all || odd >= 2*minOddity {
		return false
	}
	return mentions(words, placeholders) || mentions(words, modestPlaceholders) && isGeneric(words)
}

// isGeneric reports whether a value is only such words as anyone's stand-in or
// default has, as "db-password" and "postgres" are and "otter-pw" is not, or is a
// constant's name for a secret.
func isGeneric(value []byte) bool {
	if !lower.occursIn(value) && mentions(value, secretWords) {
		return true
	}
	for word, rest := nextWord(value); len(word) > 0; word, rest = nextWord(rest) {
		if !isCompound(word, 4) {
			return false
		}
	}
	return true
}

// isCompound reports whether a word is at most so many generic ones run together: "mysecretpassword".
func isCompound(word []byte, parts int) bool {
	for n := min(len(word), maxWord); n > 0 && parts > 0; n-- {
		first := word[:n]
		isKnown := has(fillers, first) || has(secretWords, first) || has(stateWords, first) ||
			has(placeholders, first) || has(modestPlaceholders, first)
		if isKnown && (n == len(word) || isCompound(word[n:], parts-1)) {
			return true
		}
	}
	return false
}

// isOwnWords reports whether a value is a password of plain words that its owner
// chose, such as "sunshine" or "correct-horse-staple".
func isOwnWords(value []byte) bool {
	isWords := (letter | dash).all(value) || (lower | space).all(value)
	return isWords && letter.occursIn(value) && !isGeneric(value)
}
