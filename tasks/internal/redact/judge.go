package redact

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// The least lengths of a value that is masked for its name.
const (
	minChosen = 6  // a password that a person made up
	minToken  = 12 // a generated one
	minKey    = 16 // a generated one, where the name or the notation leaves doubt
	minLoose  = 20 // a generated one that only blanks or markup tie to its name
)

// isSecret decides whether to mask the value. A model that reads masked source
// writes the mask back, so the less a line looks like a setting, the more its
// value must look like a secret.
func (a *assignment) isSecret() bool {
	value := a.value
	isCandidate := len(value) >= minChosen && (a.isLiteral() && (isChosen(value) || a.isVariable()) || isRandom(value))
	if !isCandidate {
		return false
	}
	kind := kindOf(a.name)
	isTestResult := string(a.name) == "PASS" && !a.isVariable()
	if kind == plainName || isTestResult || isTemplate(value) || isReference(value) || isStandIn(value) {
		return false
	}
	if tokenLen(value) < len(value) && !a.mayHoldSymbols(kind) {
		return false
	}
	switch {
	case kind == vagueName:
		return a.isUpperCase() && a.hasSign() && isGenerated(value, minKey)
	case kind == keyName:
		return (a.hasSign() || a.isFlag()) && isGenerated(value, minKey)
	case a.isVariable() || a.hasScheme:
		return isRandom(value) || isChosen(value) || kind == passwordName && isPhrase(value)
	case !a.isLiteral():
		return a.hasSign() && isGenerated(value, minKey) || !bytes.Contains(a.operator, []byte(",")) && isGenerated(value, minLoose)
	case kind == passwordName:
		return isGenerated(value, minValue) || isChosen(value) && !mentions(value, secretWords)
	default:
		return isGenerated(value, minToken)
	}
}

// mayHoldSymbols reports whether a value with more than a token's characters can
// be a secret here. Elsewhere it is an expression or a pattern.
func (a *assignment) mayHoldSymbols(kind nameKind) bool {
	switch {
	case a.startsLine && a.isVariable():
		return a.quote != '`' && !isPattern(a.value)
	case kind < secretName || !a.isLiteral() || isPattern(a.value):
		return false
	case a.quote != 0:
		return !isBetweenStrings(a.value) && !isExpression(a.value)
	default:
		return !isExpression(a.value)
	}
}

// maySoonBeSecret reports whether an unfinished value is better withheld.
func (a *assignment) maySoonBeSecret() bool {
	return len(a.value) >= minPrefix && credential.all(a.value) && !isWord(a.value) && (a.hasSign() || a.hasScheme) && kindOf(a.name) >= keyName
}

func (a *assignment) isUpperCase() bool { return !lower.occursIn(a.name) }

// isVariable reports whether the line is written as in an environment: NAME=value.
func (a *assignment) isVariable() bool {
	return a.isUpperCase() && string(bytes.TrimRight(a.operator, "\\"+quotes)) == "="
}

func (a *assignment) isFlag() bool { return hasPrefix(a.name, "--") }

// hasSign reports whether more than blanks or a comma tie the value to the name.
func (a *assignment) hasSign() bool {
	return bytes.IndexByte(a.operator, '=') >= 0 || bytes.IndexByte(a.operator, ':') >= 0
}

// isLiteral reports whether the value can hardly be a name in a program, or a word in a sentence.
func (a *assignment) isLiteral() bool {
	return a.hasScheme || a.isFlag() || a.hasSign() && (a.quote != 0 || a.endsLine || string(a.operator) == "=")
}

// isPattern reports whether a value is a regular expression, or spelled in escapes.
func isPattern(value []byte) bool {
	body := bytes.TrimRight(value, "gimsuy")
	isRegexp := len(body) > 2 && body[0] == '/' && body[len(body)-1] == '/' || hasPrefix(value, "([") || hasPrefix(value, "[^")
	backslashes := bytes.Count(value, []byte(`\`))
	return isRegexp || backslashes > 2 || backslashes > 0 && escape().Match(value)
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([uU][[:xdigit:]]{4}|x[[:xdigit:]]{2})`) })

// isBetweenStrings reports whether the quote before a value closed a string, as in "token="+t+"&".
func isBetweenStrings(value []byte) bool {
	return strings.IndexByte("+,.)", value[0]) >= 0 && strings.IndexByte("+,.(:=", value[len(value)-1]) >= 0
}

// isExpression reports whether a value is a call, an index or the like.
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
	return bytes.ContainsAny(value, "()[]{},;=") && !isRandom(operands)
}

// isReference reports whether a value says where a secret is, or is no secret by its form.
func isReference(value []byte) bool {
	scheme := lower.run(value)
	isHexNumber := hasPrefix(bytes.TrimPrefix(value, []byte("-")), "0x") && len(value) < 2+32
	return isPath(value) || hasPrefix(value[scheme:], "://") || hasPrefix(value, "arn:") || hasPrefix(value, "urn:") ||
		hasPrefix(value, "-----") || isHexNumber
}

// isStandIn reports whether a value that reads as words says that it is no real secret.
func isStandIn(value []byte) bool {
	odd, all := oddPairs(value)
	return odd*2 < all && odd < 2*minOddity && mentions(value, placeholders)
}

// isGenerated reports whether a value is one random word of printable ASCII.
func isGenerated(value []byte, minLen int) bool {
	return len(value) >= minLen && isOneWord(value) && alnum.occursIn(value) && isRandom(value)
}

func isOneWord(value []byte) bool {
	return !bytes.ContainsFunc(value, func(c rune) bool { return c <= ' ' || c > '~' })
}

// isChosen reports whether a value has what people add to a word to make a password.
func isChosen(value []byte) bool {
	return (digit | flourish).occursIn(value) && lower.occursIn(value) && isOneWord(value)
}

// isPhrase reports whether a value is several words, such as "correct-horse-staple".
func isPhrase(value []byte) bool {
	return (letter | dash).all(value) && !isWord(value) && !mentions(value, secretWords)
}
