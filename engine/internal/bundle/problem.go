package bundle

import (
	"cmp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/loc-host/loc-host/internal/problem"
	"github.com/loc-host/loc-host/internal/suggest"
)

// problems gives esbuild's errors in the order of their places.
func problems(messages []api.Message) (list problem.List) {
	for _, message := range messages {
		text := strings.NewReplacer(`"`+hostSpace+":", `"`, `"`+memorySpace+":", `"`).Replace(message.Text)
		list = append(list, placeOf(message).With(text, fix(message)))
	}
	return list.Sorted()
}

func placeOf(message api.Message) problem.Problem {
	if place := message.Location; place != nil {
		if file, ok := UserFile(place.File); ok {
			return problem.Problem{File: file, Line: place.Line, Column: problem.Column(place.LineText, place.Column), Source: place.LineText}
		}
	}
	return problem.Problem{}
}

const unresolvedPrefix = "Could not resolve "

// fix says what to do about a message. esbuild's own notes often name options that users lack.
func fix(message api.Message) string {
	if module, ok := strings.CutPrefix(message.Text, unresolvedPrefix); ok {
		return importFix(strings.Trim(module, `"`))
	}
	if name, ok := strings.CutPrefix(message.Text, `No matching export in "`+hostSpace+":"+sdkModule+`" for import `); ok {
		return sdkFix(strings.Trim(name, `"`))
	}
	// The suggestion for a syntax error is only the token that the parser wanted next.
	if message.Location != nil && message.Location.Suggestion != "" && !strings.HasPrefix(message.Text, "Expected ") {
		return "Did you mean " + quote(message.Location.Suggestion) + "?"
	}
	if len(message.Notes) > 0 && message.Notes[0].Location == nil {
		return message.Notes[0].Text
	}
	return ""
}

func sdkFix(missing string) string {
	if nearest, near := suggest.Nearest(missing, sdkExports()); near {
		return "Did you mean " + nearest + "?"
	}
	return "The SDK exports " + suggest.List(sdkExports()) + "."
}

// nodeModules says what logic uses in place of a module of Node.js.
var nodeModules = map[string]string{
	"fs": "FileStorageAgent", "fs/promises": "FileStorageAgent",
	"http": "HttpAgent", "https": "HttpAgent", "http2": "HttpAgent",
	"net": "an agent", "tls": "an agent", "dgram": "an agent", "dns": "an agent", "child_process": "an agent",
	"process": "LogicVariable", "os": "LogicVariable", "sqlite": "DatabaseAgent",
	"buffer": "the global Buffer", "crypto": "the global crypto", "url": "the global URL",
	"querystring": "the global URLSearchParams", "timers": "the global timers", "events": "the global EventTarget",
	"assert": "", "path": "", "stream": "", "util": "", "zlib": "",
}

// socketPackages says what logic uses in place of an npm package that installing would not help, as it needs sockets.
var socketPackages = map[string]string{
	"pg": "DatabaseAgent", "postgres": "DatabaseAgent", "mysql": "DatabaseAgent", "mysql2": "DatabaseAgent", "sqlite3": "DatabaseAgent",
	"axios": "HttpAgent", "node-fetch": "HttpAgent", "nodemailer": "MailAgent",
}

func importFix(module string) string {
	if strings.HasPrefix(module, ".") || strings.HasPrefix(module, "/") {
		return "Check the path, which is relative to the file that imports it."
	}
	if module == testModule {
		return "Only a test can import it. Give this file a name that ends in .test.js or .test.ts."
	}
	name, prefixed := strings.CutPrefix(module, "node:")
	if instead, known := nodeModules[name]; known || prefixed {
		return "Logic has none of the modules of Node.js. Use " + cmp.Or(instead, "an npm package made for browsers") + " instead."
	}
	parts := strings.SplitAfter(module, "/")
	name = parts[0]
	if strings.HasPrefix(module, "@") && len(parts) > 1 {
		name += parts[1]
	}
	name = strings.TrimSuffix(name, "/")
	if instead, known := socketPackages[name]; known {
		return "Logic opens no connections of its own. Use " + instead + " instead."
	}
	return "Run `npm install " + name + "` in or above the process's folder, or write \"./" + module + "\" for a file of your own."
}
