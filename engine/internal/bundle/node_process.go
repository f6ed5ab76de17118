package bundle

import (
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/evanw/esbuild/pkg/api"
)

// processDefines serves the packages that use process without asking whether it exists. The global itself
// stays undefined, so a package that does ask takes its branch for browsers, which needs no files or sockets.
func processDefines() map[string]string {
	defines := map[string]string{}
	for name := range strings.FieldsSeq("browser cwd emitWarning env nextTick platform stderr stdout version versions") {
		defines["process."+name] = "__node.process." + name
	}
	return defines
}

const noEnvironment = "process.env is not available in logic"

// refuseEnvironment turns the warnings of [findEnvironment] into errors at the end of a build. An error
// while a file is loaded would hide its other mistakes.
func refuseEnvironment(result *api.BuildResult) (api.OnEndResult, error) {
	var refusal api.OnEndResult
	for _, warning := range result.Warnings {
		if warning.Text == noEnvironment {
			refusal.Errors = append(refusal.Errors, warning)
		}
	}
	return refusal, nil
}

// findEnvironment gives a warning if one of the user's own files reads process.env. That is empty, for the
// sake of packages, so a setting or a secret would silently be undefined.
func findEnvironment(file, text string, loader api.Loader) []api.Message {
	isCode := loader == api.LoaderJS || loader == api.LoaderTS
	if !isCode || !strings.Contains(text, "process") || !strings.Contains(text, "env") {
		return nil
	}
	const mark = unbound + "env$"
	code, sourceMap := markUnbound(text, loader, map[string]string{"process.env": mark, "process.env.NODE_ENV": `""`})
	before, _, found := strings.Cut(code, mark)
	if !found || strings.Contains(code, "typeof process") {
		return nil
	}

	place := original(sourceMap, before, file, text)
	units := utf16.Encode([]rune(place.Source))
	units = units[:min(max(place.Column-1, 0), len(units))]
	location := &api.Location{File: file, Line: place.Line, Column: len(string(utf16.Decode(units))), LineText: place.Source}
	if !filepath.IsAbs(file) {
		location.Namespace = memorySpace
	}
	return []api.Message{{
		Text:     noEnvironment,
		Location: location,
		Notes:    []api.Note{{Text: "Use LogicVariable instead."}},
	}}
}
