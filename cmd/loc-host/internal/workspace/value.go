package workspace

import (
	"strings"

	"github.com/loc-host/loc-host/internal/problem"
)

const unsetFix = "Set it in the environment, or in the .env beside " + FileName + " or the --env-file that replaces it."

// IsUnset tells a problem that is only about the environment: a ${NAME} that could wait is not set.
func IsUnset(p problem.Problem) bool { return p.Fix == unsetFix && strings.HasPrefix(p.Message, "${") }

// A value is a setting whose ${NAME}s are replaced only when it is needed.
type value struct {
	text     string
	template template
	place    problem.Problem
}

func readValue(n node) value {
	text := n.Text()
	parsed, err := parseTemplate(text)
	if err != nil {
		n.Fail(err.Error(), referenceFix)
	}
	return value{text: text, template: parsed, place: n.Place()}
}

// readSecret refuses $NAME and null. Taken as they stand, they would make a secret that anyone can guess.
func readSecret(n node) value {
	v := readValue(n)
	if isShellName(v.text) {
		failShellName(n)
	}
	if n.IsNull() {
		n.Fail("is null, which would be taken as text", "Remove the key, or put the value in quotes.")
	}
	return v
}

func readToken(n node) value {
	if n.IsBool() {
		n.Fail("is true or false, which would be the token itself", `Write "${NAME}", or remove the key to leave the route open.`)
	}
	return readSecret(n)
}

// readHeader also refuses "Bearer $NAME".
func readHeader(n node) value {
	v := readValue(n)
	if isShellName(strings.TrimPrefix(v.text, "Bearer ")) {
		failShellName(n)
	}
	return v
}

func isShellName(text string) bool {
	name, ok := strings.CutPrefix(text, "$")
	return ok && name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == ""
}

// failShellName does not quote the value, which may be a real secret after all.
func failShellName(n node) {
	n.Fail("has the form $NAME, which is not replaced", `Write "${NAME}", with braces. If that is the value itself, keep it in .env.`)
}

// resolve gives a value's text. If a name in it is not set, it adds that to the problems.
func (e environment) resolve(v value, problems *problem.List) string {
	text, unset := e.expand(v.template)
	if unset != nil {
		*problems = append(*problems, v.place.With(unset.subject()+" "+unset.predicate(), unsetFix))
	}
	return text
}
