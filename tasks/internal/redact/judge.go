package redact

import "bytes"

// The least lengths of a value that is masked for its name.
const (
	minChosen = 6  // a password that a person made up
	minToken  = 12 // a generated one
	minKey    = 16 // a generated one, where the name or the notation leaves doubt
)

// isSecret decides whether to mask the value. A model that reads masked source
// writes the mask back, so the less a line looks like a setting, the more its
// value must look like a secret.
func (a *assignment) isSecret() bool {
	if !a.mayBeSecret() {
		return false
	}
	kind := kindOf(a.name)
	return a.looksSecret(kind) && !isTemplate(a.value) && !isReference(a.value) && !isStandIn(a.value) && !a.isCode(kind)
}

// mayBeSecret is a quick test that spares most lines the reading of the name.
func (a *assignment) mayBeSecret() bool {
	if len(a.value) < minChosen {
		return false
	}
	if a.isLiteral() {
		return a.isVariable() || (digit | flourish).occursIn(a.value) || isRandom(a.value) || a.isSetting()
	}
	return isGenerated(a.value, minToken)
}

// looksSecret weighs the value's look against its name and notation.
func (a *assignment) looksSecret(kind nameKind) bool {
	value := a.value
	switch {
	case kind == plainName:
		return false
	case kind == vagueName:
		return a.isUpperCase() && a.hasSign() && isGenerated(value, minKey)
	case kind == keyName:
		return a.isVariable() && isGenerated(value, minToken) || (a.hasSign() || a.isFlag()) && isGenerated(value, minKey)
	case kind >= secretName && a.isSetting() && isOwnWords(value) && !a.repeatsName():
		return kind == passwordName || a.isUpperCase()
	case a.isVariable() || a.isHeader():
		isNumber := len(value) >= minValue && digit.all(value) && !mentions(a.name, amountWords)
		return isRandom(value) || isChosen(value) || isNumber
	case !a.isLiteral():
		mayBeProse := !a.hasSign() && (hasPrefix(value, "--") || bytes.IndexByte(value, ':') >= 0)
		return !mayBeProse && (isGenerated(value, minKey) || kind == passwordName && isGenerated(value, minToken))
	case kind == passwordName:
		mayBeName := a.quote == 0 && !a.isUpperCase() && bytes.Contains(value, []byte("_"))
		return isGenerated(value, minValue) || isChosen(value) && !mayBeName && !mentions(value, secretWords)
	default:
		return isGenerated(value, minToken)
	}
}

// isCode reports whether a value with more than a token's characters is an
// expression or a pattern.
func (a *assignment) isCode(kind nameKind) bool {
	value := a.value
	switch {
	case tokenLen(value) == len(value):
		return false
	case isPattern(value):
		return true
	case a.startsLine() && a.isVariable():
		return a.quote == '`' || isCall(value)
	case kind < secretName || !a.isLiteral():
		return true
	default:
		return isExpression(value) || a.quote != 0 && isBetweenStrings(value)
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

// isHeader reports whether the line is written as in HTTP: "X-Api-Key: value" or "Bearer value".
func (a *assignment) isHeader() bool {
	return a.hasScheme || hasPrefix(a.operator, ":") && bytes.IndexByte(a.name, '-') > 0
}

func (a *assignment) isFlag() bool { return hasPrefix(a.name, "--") }

// hasSign reports whether more than blanks or a comma tie the value to the name.
func (a *assignment) hasSign() bool {
	return a.isElement || bytes.IndexByte(a.operator, '=') >= 0 || bytes.IndexByte(a.operator, ':') >= 0
}

// isLiteral reports whether the value can hardly be a name in a program, or a word in a sentence.
func (a *assignment) isLiteral() bool {
	return a.isHeader() || a.isFlag() || a.isElement || a.hasSign() && (a.quote != 0 || a.endsLine || string(a.operator) == "=") || a.isInNetrc()
}
