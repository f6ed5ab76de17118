package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/loc-host/loc-host/engine/internal/bundle"
	"github.com/loc-host/loc-host/internal/problem"
	"github.com/loc-host/loc-host/internal/suggest"
	"github.com/loc-host/loc-host/internal/textfile"
)

const genericFolder = "generic-logic"

// HasLogics tells, without building it, whether a source's folder is meant to be a process: whether it
// has a config.yaml that lists logics, or a file that seems to offer a run.
func HasLogics(source Source) bool {
	f := folder{source.FS, path.Clean(source.Dir)}
	files, _ := candidates(f)
	return f.matches(configFile, `genericLogics|aggregatorLogic`) || slices.ContainsFunc(files, func(file string) bool {
		return f.matches(file, `(?i)export\s+(async\s+)?(function|const|let|var)\s+run\b|export\s*\{[^}]*\brun\b|`+otherForms)
	})
}

// otherForms is the wording of a logic that exports no run.
const otherForms = `globalThis[^;]*\brun\b|@[\w.]*Logic\(`

// findLogics gives the logics of a folder that lists none.
func findLogics(ctx context.Context, f folder, bundler *bundle.Bundler) ([]Logic, error) {
	files, err := candidates(f)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, noLogic(f)
	}
	modules, err := bundler.Inspect(ctx, files)
	if err != nil {
		return nil, err
	}
	var logics []Logic
	var problems problem.List
	for i, file := range files {
		if isHelper := modules[i].Imported && !exportsRun(modules[i]) && !f.matches(file, `(?m)^[^/*]*(globalThis\.run\s*=|@Logic\()`); !isHelper {
			logics = append(logics, Logic{File: file})
			problems = append(problems, checkForm(f, file, modules[i], " If it is no logic, start its name with _.")...)
		}
	}
	if len(logics) == 0 {
		return nil, noLogic(f)
	}
	return logics, append(problems, checkOrder(logics)...).Err()
}

func noLogic(f folder) error {
	return problem.List{{
		Message: fmt.Sprintf("the folder %s has no logic", f.dir),
		Fix:     "Add a .js, .mjs or .ts file with `export async function run(ctx) {}`.",
	}}
}

// candidates lists the files that may be logics, in the order in which they would run.
func candidates(f folder) (files []string, err error) {
	for _, dir := range []string{".", genericFolder} {
		if info, err := f.stat(dir); err != nil || !info.IsDir() {
			continue
		}
		entries, err := f.readDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if mayBeLogic(entry.Name()) && !entry.IsDir() {
				files = append(files, path.Join(dir, entry.Name()))
			}
		}
	}
	natural := collate.New(language.Und, collate.Numeric)
	slices.SortFunc(files, func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), natural.CompareString(stem(a), stem(b)), cmp.Compare(a, b))
	})
	return files, nil
}

func mayBeLogic(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains([]string{".js", ".mjs", ".ts"}, path.Ext(name)) && name[0] != '.' && name[0] != '_' &&
		!strings.Contains(name, ".test.") && !strings.Contains(name, ".config.") && !strings.HasSuffix(name, ".d.ts")
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// rank is 1 for an aggregator, and 0 for any other logic.
func rank(file string) int {
	if name := strings.ToLower(stem(file)); name == "aggregator" || name == "aggregator-logic" {
		return 1
	}
	return 0
}

// checkOrder refuses files whose order would be a guess, such as a TypeScript file beside its output.
func checkOrder(logics []Logic) (problems problem.List) {
	for i := 1; i < len(logics); i++ {
		if a, b := logics[i-1].File, logics[i].File; stem(a) == stem(b) || rank(a) == 1 {
			problems = append(problems, problem.Problem{
				File: b, Message: "has the same place in the process as " + a, Fix: "Remove or rename one of them.",
			})
		}
	}
	return problems
}

// checkLogics reports the listed logics that are missing, do not build, or are no logics.
func checkLogics(ctx context.Context, f folder, bundler *bundle.Bundler, files []string) error {
	var problems problem.List
	for _, file := range files {
		if !f.isFile(file) {
			problems = append(problems, problem.Problem{File: file, Message: "there is no such file in " + f.dir})
		}
	}
	if problems != nil {
		return problems
	}
	modules, err := bundler.Inspect(ctx, files)
	if err != nil {
		return err
	}
	for i, file := range files {
		problems = append(problems, checkForm(f, file, modules[i], "")...)
	}
	return problems.Err()
}

func exportsRun(module bundle.Module) bool { return slices.Contains(module.Exports, "run") }

// matches searches the text of a file. One that cannot be read has none.
func (f folder) matches(file, pattern string) bool {
	data, _ := f.readFile(file)
	text, _ := textfile.Decode(data)
	return regexp.MustCompile(pattern).MatchString(text)
}

// checkForm reports a file that is written in none of the three forms of a logic. Two of them show
// only when the file runs, so here their wording has to do.
func checkForm(f folder, file string, module bundle.Module, otherFix string) problem.List {
	if exportsRun(module) || f.matches(file, otherForms) {
		return nil
	}
	found := problem.Problem{
		File:    file,
		Message: "exports no run function, nor anything else",
		Fix:     "Write `export async function run(ctx) {}`." + otherFix,
	}
	if len(module.Exports) > 0 {
		found.Message = "exports no run function, only " + suggest.List(module.Exports)
	}
	if nearest, near := suggest.Nearest("run", module.Exports); near {
		found.Fix = fmt.Sprintf("Rename %s to run.", nearest)
	} else if f.matches(file, `extends (Generic|Aggregator)Logic`) {
		found.Fix = "Put @Logic() before the class."
	}
	return problem.List{found}
}
