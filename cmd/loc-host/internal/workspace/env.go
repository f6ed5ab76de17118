package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"github.com/loc-host/loc-host/internal/problem"
	"github.com/loc-host/loc-host/internal/textfile"
)

// An environment has the names in a workspace's .env. The process's own come before them.
type environment map[string]string

func readEnvironment(dir string) (environment, error) {
	name := filepath.Join(dir, ".env")
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || isDir(name) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, problem.List{{File: name, Message: err.Error()}}
	}

	// godotenv would take the $ in a password for the start of a name, and drop the rest.
	const dollar = "\x00"
	text = strings.ReplaceAll(text, "$", dollar)
	env, ok := parseEnvironment(text)
	if !ok { // godotenv's own message quotes the file, with its secrets
		return nil, problem.List{{
			File: name, Line: firstBadLine(text), Column: 1,
			Message: "this is not NAME=value", Fix: "Check for a missing = or closing quote.",
		}}
	}
	for key, value := range env {
		env[key] = strings.ReplaceAll(value, dollar, "$")
	}
	return env, nil
}

func parseEnvironment(text string) (environment, bool) {
	env, err := godotenv.Unmarshal(text + "\n")
	_, nameless := env[""]
	return env, err == nil && !nameless
}

func firstBadLine(text string) int {
	lines := strings.Split(text, "\n")
	for count := len(lines) - 1; count > 0; count-- {
		if _, ok := parseEnvironment(strings.Join(lines[:count], "\n")); ok {
			return count + 1
		}
	}
	return 1
}

const unsetFix = "Set it in the environment, or in the .env beside " + FileName + "."

// IsUnset tells a problem that is only about the environment: a ${NAME} that could wait is not set.
func IsUnset(p problem.Problem) bool { return p.Fix == unsetFix && strings.HasPrefix(p.Message, "${") }

var reference = regexp.MustCompile(`\$?\$\{[A-Za-z_]\w*\}`)

// expand replaces each ${NAME}, and $${NAME} with ${NAME}. It also gives a name that is not set, if any.
func (e environment) expand(text string) (expanded, unset string) {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		value, ok := os.LookupEnv(name)
		if !ok {
			value, ok = e[name]
		}
		if !ok {
			unset = name
		}
		return value
	}), unset
}

// A value is a setting whose ${NAME}s are replaced only when it is needed.
type value struct {
	text  string
	place problem.Problem
}

func readValue(n node) value { return value{n.Text(), n.Place()} }

// readSecret refuses $NAME. Taken as it stands, it would make a token of the name, which anyone can guess.
func readSecret(n node) value {
	v := readValue(n)
	if isShellName(v.text) {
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
	text, unset := e.expand(v.text)
	if unset != "" {
		*problems = append(*problems, v.place.With("${"+unset+"} is not set", unsetFix))
	}
	return text
}
