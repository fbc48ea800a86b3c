package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

// This file knows what source and docs have in the place of a secret.

// programWords take digits in the names of programs, and seldom in passwords.
var programWords = wordSet(`sha base utf oauth argon bcrypt pbkdf rsa aes ed varchar hash hashed value input field arg param`)

// isTemplate reports whether a value stands for another: "${NAME:-dev}", "{name}",
// "<name>", "%s", "$NAME", "****" and the like.
func isTemplate(value []byte) bool {
	return containsAny(value, "xxxx", "XXXX", "***", "...", "…") || isVariable(value) || hasSlot(value) ||
		hasPrefix(value, "$(") || hasPrefix(value, "${")
}

// isVariable reports whether a value is "$NAME", "%name%", "@NAME@", "%s" or the like.
func isVariable(value []byte) bool {
	if len(value) < 2 || strings.IndexByte("$%@", value[0]) < 0 {
		return false
	}
	name, isEnclosed := bytes.CutSuffix(value[1:], value[:1])
	isWords := (alnum | dash | dot).all(name) && mentions(name, secretWords)
	return len(name) <= 2 || isWords || (upper | digit | dash).all(name) || isEnclosed && isCall(name) || hasPrefix(name, "env:")
}

// hasSlot reports whether a value has brackets that a program fills in or calls.
// Those in a random password seldom close around a word.
func hasSlot(value []byte) bool {
	for i, b := range value {
		kind := strings.IndexByte("{(<[", b)
		if kind < 0 {
			continue
		}
		inside, _, closed := bytes.Cut(value[i+1:], []byte{"})>]"[kind]})
		isExpansion := closed && b == '{' && i > 0 && value[i-1] == '$'
		isWhole := i <= 1 && len(inside) >= len(value)-4 && !isRandom(inside)
		isShort := closed && len(inside) <= 1 && !isRandom(value)
		if isExpansion || isWhole || isShort || closed && wordBytes(inside)*2 > len(inside) {
			return true
		}
	}
	return false
}

// isReference reports whether a value says where a secret is, or is no secret by its form.
func isReference(value []byte) bool {
	scheme := lower.run(value)
	isHexNumber := hasPrefix(bytes.TrimPrefix(value, []byte("-")), "0x") && len(value) < 2+32
	return isPath(value) || hasPrefix(value[scheme:], "://") || hasPrefix(value, "arn:") || hasPrefix(value, "urn:") ||
		hasPrefix(value, "-----") || isHexNumber || version().Match(value)
}

var (
	version = lazy.Regexp(`^[v^~]?\d+\.\d+\.\d`)
	escape  = lazy.Regexp(`\\([uU][[:xdigit:]]{4}|x[[:xdigit:]]{2})`)
)

// isPattern reports whether a value is a regular expression, or spelled in escapes.
func isPattern(value []byte) bool {
	body := bytes.TrimRight(value, "gimsuy")
	isLiteral := len(body) > 2 && body[0] == '/' && body[len(body)-1] == '/'
	if isLiteral || hasPrefix(value, "([") || hasPrefix(value, "[^") || containsAny(value, "([^", "(?=", "(?:", "[a-z", "[A-Z", "0-9]") {
		return true
	}
	backslashes := bytes.Count(value, []byte(`\`))
	return backslashes > 2 || backslashes > 0 && (value[0] == '\\' || escape().Match(value))
}

func containsAny(value []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(value, []byte(part)) })
}

// isBetweenStrings reports whether the quote before a value closed a string, as in "token="+t+"&".
func isBetweenStrings(value []byte) bool {
	return len(value) > 0 && strings.IndexByte("+,.)", value[0]) >= 0 && strings.IndexByte("+,.(:=", value[len(value)-1]) >= 0
}

// isCall reports whether a value starts with a name and a bracket: "os.urandom(", "env[".
func isCall(value []byte) bool {
	name := value[:nameChar.run(value)]
	odd, all := oddPairs(name)
	hasBracket := hasPrefix(value[len(name):], "(") || hasPrefix(value[len(name):], "[")
	return hasBracket && all >= 2 && odd*4 <= all
}

// isExpression reports whether a value is names and operators.
func isExpression(value []byte) bool {
	const operators = "()[]{}<>,;:?!&|*=+'\"\\"
	var operands []byte
	for _, b := range value {
		switch {
		case nameChar.has(b) || b == '$' || b == '/':
			operands = append(operands, b)
		case strings.IndexByte(operators, b) >= 0:
			operands = append(operands, ' ')
		default:
			return false
		}
	}
	return bytes.ContainsAny(value, "()[]{},;=|") && !isRandom(operands)
}
