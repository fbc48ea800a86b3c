package redact

import (
	"bytes"
	"strings"
	"sync"
)

// A matcher looks at a text that starts with an anchor of n bytes, and at what is
// before it in the same array. It never looks past the end of the line, and its
// cost is linear over a stream.
type matcher func(before, text []byte, n int) finding

// A shape recognises a secret by its look.
type shape struct {
	anchor string // three bytes or more
	match  matcher
}

type shapes struct {
	filter  filter
	byFirst [256][]shape
}

var builtin = sync.OnceValue(func() *shapes {
	s := new(shapes)
	s.filter.add(keyAnchor, knownShape)

	s.add("ghp_ gho_ ghu_ ghs_ ghr_", token(alnum, 20))                              // GitHub
	s.add("github_pat_", token(base64URL, 22))                                       // GitHub
	s.add("glpat- gldt- glrt- glptt- glcbt- gloas-", token(base64URL|dot, 20))       // GitLab
	s.add("xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-1-", token(base64URL, 16)) // Slack
	s.add("sk-ant- sk-proj- sk-svcacct- sk-admin-", wordToken(base64URL, 20, 0))     // Anthropic, OpenAI
	s.add("sk-", wordToken(base64URL, 20, 20))                                       // OpenAI and others
	s.add("AIza", token(base64URL, 30))                                              // Google
	s.add("GOCSPX- ya29.", token(base64URL|dot, 20))                                 // Google
	s.add("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", wordToken(alnum, 16, 0))     // Stripe
	s.add("npm_ hf_ gsk_", wordToken(alnum, 30, 0))                                  // npm, Hugging Face, Groq
	s.add("pypi-AgE", token(base64URL, 20))                                          // PyPI
	s.add("dckr_pat_ dop_v1_ shpat_", token(base64URL, 24))                          // Docker, DigitalOcean, Shopify
	s.add("hvs. SG.", wordToken(base64URL|dot, 24, 16))                              // Vault, SendGrid
	s.add("AGE-SECRET-KEY-", token(alnum, 40))                                       // age
	s.add("AKIA ASIA", awsKeyID)
	s.add("eyJ", jsonWebToken)
	s.add("://", urlPassword)
	s.add("@tcp(", driverPassword)
	s.add(":*: :543 432: :6543: :25060: :26257:", pgpassLine) // the ports that hosts of PostgreSQL use
	s.addOne(" -p", dashP)
	s.addOne(" -a ", dashA)
	s.addOne("-u ", userOption)
	s.addOne("--user ", userOption)
	s.add("hooks.slack.com/services/ discord.com/api/webhooks/ Bearer bearer", generatedAfter)
	s.add("Signature= ?signature= &signature= ?sig= &sig= ;sig=", generatedAfter) // in signed URLs
	s.add("value Value", valueField)
	for part := range strings.FieldsSeq(nameAnchors) {
		s.add(part+" "+strings.ToUpper(part[:1])+part[1:]+" "+strings.ToUpper(part), assignedSecret)
	}
	return s
})

func (s *shapes) add(anchors string, match matcher) {
	for anchor := range strings.FieldsSeq(anchors) {
		s.addOne(anchor, match)
	}
}

func (s *shapes) addOne(anchor string, match matcher) {
	s.filter.add(anchor, knownShape)
	s.byFirst[anchor[0]] = append(s.byFirst[anchor[0]], shape{anchor, match})
}

// match returns the finding of the first shape that has one.
func (s *shapes) match(before, text []byte) finding {
	for _, sh := range s.byFirst[text[0]] {
		if text[1] == sh.anchor[1] && hasPrefix(text, sh.anchor) {
			if f := sh.match(before, text, len(sh.anchor)); f != (finding{}) {
				return f
			}
		}
	}
	return finding{}
}

// token matches an unmistakable prefix followed by at least minLen bytes of body.
func token(body class, minLen int) matcher {
	return func(_, text []byte, n int) finding {
		end := n + body.run(text[n:])
		return verdict(text, 0, n, end, end-n >= minLen)
	}
}

// wordToken matches a prefix that names can have too. It must start a word,
// and the body must hold minRandom letters and digits in a row that do not
// look like a name.
func wordToken(body class, minLen, minRandom int) matcher {
	return func(before, text []byte, n int) finding {
		if body.precedes(before) {
			return finding{}
		}
		end := n + body.run(text[n:])
		return verdict(text, 0, n, end, end-n >= minLen && (minRandom == 0 || hasRandomRun(text[n:end], minRandom)))
	}
}

func awsKeyID(before, text []byte, n int) finding {
	if (upper | digit).precedes(before) {
		return finding{}
	}
	end := n + (upper | digit).run(text[n:])
	return verdict(text, 0, n, end, end-n == 16)
}

func jsonWebToken(before, text []byte, n int) finding {
	if base64URL.precedes(before) {
		return finding{}
	}
	header := base64URL.run(text)
	if header < 10 || !hasPrefix(text[header:], ".") {
		return verdict(text, 0, n, header, false)
	}
	end := (base64URL | dot).run(text)
	return verdict(text, 0, n, end, end-header > 10 || bytes.Count(text[:end], []byte(".")) >= 2)
}

// verdict words the answer about text[start:end], whose body starts at body.
// Full stops at its end belong to the sentence.
func verdict(text []byte, start, body, end int, secret bool) finding {
	switch {
	case secret:
		for end > body && text[end-1] == '.' {
			end--
		}
		return found(start, end)
	case end == len(text) && end > body && end-start >= minPrefix:
		return openAt(start)
	default:
		return finding{}
	}
}

// hasRandomRun reports whether text has n letters and digits in a row, with a
// digit or with few lower-case letters among them.
func hasRandomRun(text []byte, n int) bool {
	for len(text) >= n {
		run := text[:alnum.run(text)]
		if len(run) >= n && (digit.occursIn(run) || capitals(run) > len(run)/3) {
			return true
		}
		text = text[min(len(run)+1, len(text)):]
	}
	return false
}

func capitals(text []byte) (n int) {
	for _, b := range text {
		if upper.has(b) {
			n++
		}
	}
	return n
}
