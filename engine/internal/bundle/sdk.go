package bundle

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	sdkjs "github.com/loc-host/loc-host/sdk-js"
)

// sdkModule is the module that logic imports: the SDK, and the embedder's own agents.
const sdkModule = "@fstnetwork/loc-logic-sdk"

// sdkPlugin serves the embedded SDK under both of its names.
func sdkPlugin(agents []string) api.Plugin {
	resolved := func(name string) (api.OnResolveResult, error) {
		return api.OnResolveResult{Namespace: hostSpace, Path: name, SideEffects: api.SideEffectsFalse}, nil
	}
	return api.Plugin{Name: "sdk", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^@fstnetwork/(loc-logic-sdk|logic)$`}, func(api.OnResolveArgs) (api.OnResolveResult, error) {
			return resolved(sdkModule)
		})
		build.OnResolve(api.OnResolveOptions{Filter: `^\.\.?/`, Namespace: hostSpace}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if strings.HasPrefix(args.Importer, "logic:") {
				return api.OnResolveResult{}, nil
			}
			if args.Importer == sdkModule {
				args.Importer = "src/index.ts"
			}
			return resolved(path.Join(path.Dir(args.Importer), args.Path+".ts"))
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: hostSpace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := sdkSource(args.Path, agents)
			return api.OnLoadResult{Contents: &source, Loader: api.LoaderTS}, err
		})
	}}
}

func sdkSource(module string, agents []string) (string, error) {
	if module != sdkModule {
		source, err := sdkjs.Source.ReadFile(module)
		return string(source), err
	}
	source := `export * from "./index"; import { agent as __agent } from "./host";`
	for _, name := range ownAgents(agents) {
		source += fmt.Sprintf("export const %s = /* @__PURE__ */ __agent(%s);", name, quote(name))
	}
	return source, nil
}

// sdkOutline puts the SDK's names alone in its place, for a build that will not run. Parsing all of it
// would be most of that build's work.
func sdkOutline(agents []string) api.Plugin {
	return api.Plugin{Name: "sdk outline", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: "^" + sdkModule + "$", Namespace: hostSpace}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: new("export var " + strings.Join(slices.Concat(sdkExports(), ownAgents(agents)), ", "))}, nil
		})
	}}
}

// ownAgents gives the agents that the SDK does not export by itself.
func ownAgents(agents []string) []string {
	return slices.DeleteFunc(slices.Clone(agents), func(name string) bool { return slices.Contains(sdkExports(), name) })
}

// sdkExports lists the values that the SDK exports. By convention their names are capitalised.
var sdkExports = sync.OnceValue(func() (names []string) {
	export := regexp.MustCompile(`\nexport (?:const|function|(?:abstract )?class) ([A-Z]\w*)`)
	files, _ := fs.Glob(sdkjs.Source, "src/*.ts")
	for _, file := range files {
		source, _ := sdkjs.Source.ReadFile(file)
		for _, match := range export.FindAllStringSubmatch("\n"+string(source), -1) {
			names = append(names, match[1])
		}
	}
	return names
})

// quote gives a JavaScript string literal.
func quote(text string) string {
	literal, _ := json.Marshal(text)
	return string(literal)
}
