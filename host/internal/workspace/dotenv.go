package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/loc-host/loc-host/internal/layout"
	"github.com/loc-host/loc-host/internal/problem"
	"github.com/loc-host/loc-host/internal/textfile"
)

// readEnvironment reads the files of --env-file, or else the folder's .env if it has one.
func (f Finder) readEnvironment(dir string) (environment, error) {
	if len(f.EnvFiles) > 0 {
		return f.readEnvFiles()
	}
	name := filepath.Join(dir, ".env")
	env, err := readEnvFile(f.Files, name)
	if errors.Is(err, fs.ErrNotExist) || f.IsDir(name) { // a Python virtual environment may have that name
		return nil, nil
	}
	return env, err
}

func (f Finder) readEnvFiles() (environment, error) {
	all := environment{}
	for _, name := range f.EnvFiles {
		if err := CheckEnvFile(name); err != nil {
			return nil, err
		}
		env, err := readEnvFile(layout.Files{}, name)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, env)
	}
	return all, nil
}

// CheckEnvFile reports a file of --env-file that is missing, or cannot be read more than once.
func CheckEnvFile(name string) error {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("--env-file: there is no file %s", name)
	case err != nil:
		return fmt.Errorf("--env-file: %w", err)
	case name == os.DevNull:
		return nil
	case !info.Mode().IsRegular() || name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/"):
		return fmt.Errorf("--env-file: %s is not a regular file, which can be read again at a reload", name)
	}
	return nil
}

func readEnvFile(files layout.Files, name string) (environment, error) {
	data, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, problem.List{{File: name, Message: err.Error()}}
	}
	return parseEnvFile(name, text)
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// comment starts at a # after a space.
	comment    = regexp.MustCompile(`[ \t]#.*`)
	assignment = regexp.MustCompile(`^[ \t]*(?:export[ \t]+)?([\pL\pN_.-]+)[ \t]*=`)
)

// parseEnvFile gives the values that `node --env-file` gives, except where Node.js would drop a part of
// one: at a # inside a word, and at a \". It reads those as a shell does. Its error never quotes the file.
func parseEnvFile(name, text string) (environment, error) {
	text = lineEnds.Replace(text)
	env := environment{}
	for rest := text; rest != ""; {
		line, below, _ := strings.Cut(rest, "\n")
		if isBlankOrComment(line) {
			rest = below
			continue
		}
		mistake := &problem.Problem{Message: "this is not NAME=value", Fix: "Check for a missing = or closing quote."}
		match := assignment.FindStringSubmatch(line)
		if match != nil {
			env[match[1]], below, mistake = cutEnvValue(rest[len(match[0]):])
		}
		if mistake != nil {
			number := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			place := problem.Problem{File: name, Line: number, Column: 1}
			return nil, problem.List{place.With(mistake.Message, mistake.Fix)}
		}
		rest = below
	}
	return env, nil
}

func isBlankOrComment(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '#'
}

// cutEnvValue splits the text after an = into the value, and the lines below it.
func cutEnvValue(text string) (value, below string, mistake *problem.Problem) {
	if trimmed := strings.TrimLeft(text, " \t"); strings.IndexAny(trimmed, "\"'`") == 0 {
		return cutQuotedEnvValue(trimmed)
	}
	line, below, _ := strings.Cut(text, "\n")
	return strings.Trim(comment.ReplaceAllString(line, ""), " \t"), below, nil
}

func cutQuotedEnvValue(text string) (value, below string, mistake *problem.Problem) {
	quote := text[:1]
	rest := text[1:]
	for {
		piece, after, closed := strings.Cut(rest, quote)
		if quote == `"` {
			piece = strings.ReplaceAll(piece, `\n`, "\n")
		}
		restOfLine, nextLines, _ := strings.Cut(after, "\n")
		// As the last quote at the end of a line, \" closes the value, as in "C:\data\".
		endsLine := !strings.Contains(restOfLine, quote) && strings.TrimSpace(comment.ReplaceAllString(restOfLine, "")) == ""
		switch {
		case quote == `"` && strings.HasSuffix(piece, `\`) && !endsLine:
			value += strings.TrimSuffix(piece, `\`) + quote
			rest = after
		case closed && isBlankOrComment(restOfLine):
			return value + piece, nextLines, nil
		default:
			return "", "", &problem.Problem{
				Message: "this value does not end at its closing quote",
				Fix:     "Enclose the value in a kind of quote that it does not hold: \", ' or `.",
			}
		}
	}
}
