package workspace

import (
	"errors"
	"os"
	"regexp"
	"strings"
)

// An environment has the names in a workspace's .env. The process's own come before them.
type environment map[string]string

func (e environment) lookup(name string) (string, bool) {
	if value, ok := os.LookupEnv(name); ok {
		return value, true
	}
	value, ok := e[name]
	return value, ok
}

// A template is a setting's text, split at its ${…}.
type template []part

// A part is either plain text, or a reference such as ${NAME:-word}.
type part struct {
	text string

	name string
	// operator is empty, or one of - ? + with or without a colon before it.
	operator string
	word     template
	// message is the word as it is written. An error shows it so, as a name in it may hold a secret.
	message string
}

var (
	referenceStart = regexp.MustCompile(`\$?\$\{`)
	referenceBody  = regexp.MustCompile(`(?s)^([A-Za-z_]\w*)(?:(:?[-?+])(.*))?$`)

	// errReference does not quote the text, which may be a password.
	errReference = errors.New("has a ${ that starts no ${NAME}")
)

const referenceFix = "Write ${NAME}, ${NAME:-default}, ${NAME:?message} or ${NAME:+text}. For the characters ${ themselves, write $${."

func parseTemplate(text string) (template, error) {
	var parts template
	for {
		at := referenceStart.FindStringIndex(text)
		if at == nil {
			return append(parts, part{text: text}), nil
		}
		parts = append(parts, part{text: text[:at[0]]})
		isEscaped := text[at[0]:at[1]] == "$${"
		text = text[at[1]:]
		if isEscaped {
			parts = append(parts, part{text: "${"})
			continue
		}

		body, rest, closed := cutAtClosingBrace(text)
		match := referenceBody.FindStringSubmatch(body)
		if !closed || match == nil {
			return nil, errReference
		}
		word, err := parseTemplate(match[3])
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{name: match[1], operator: match[2], word: word, message: match[3]})
		text = rest
	}
}

// cutAtClosingBrace passes over pairs of braces, so that a default may hold a reference, or JSON.
func cutAtClosingBrace(text string) (inside, after string, found bool) {
	depth := 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth == 0:
			return text[:i], text[i+1:], true
		case r == '}':
			depth--
		}
	}
	return "", "", false
}

// An unsetName is one that a setting needs, and that has no value.
type unsetName struct {
	name string
	// reason is the message of ${NAME:?message}.
	reason  string
	isEmpty bool
}

func (u *unsetName) subject() string {
	if u.reason == "" {
		return "${" + u.name + "}"
	}
	return "${" + u.name + "} (" + u.reason + ")"
}

func (u *unsetName) predicate() string {
	if u.isEmpty {
		return "is not set to a value"
	}
	return "is not set"
}

// expand replaces each reference as a shell does, except that a plain ${NAME} must be set.
func (e environment) expand(t template) (string, *unsetName) {
	var expanded strings.Builder
	for _, p := range t {
		text, unset := e.expandPart(p)
		if unset != nil {
			return "", unset
		}
		expanded.WriteString(text)
	}
	return expanded.String(), nil
}

func (e environment) expandPart(p part) (string, *unsetName) {
	if p.name == "" {
		return p.text, nil
	}
	value, isSet := e.lookup(p.name)
	operator, needsText := strings.CutPrefix(p.operator, ":")
	isMissing := !isSet || needsText && value == ""
	switch {
	case operator == "-" && isMissing, operator == "+" && !isMissing:
		return e.expand(p.word)
	case operator == "+":
		return "", nil
	case isMissing:
		return "", &unsetName{name: p.name, reason: p.message, isEmpty: isSet}
	}
	return value, nil
}
