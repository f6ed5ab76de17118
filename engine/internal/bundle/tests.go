package bundle

import (
	"context"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// testModule is the module that test files import.
const testModule = "loc-host/test"

// BuildTests bundles test files. Each is a logic whose run is the runner of the tests that it declares.
func (b *Bundler) BuildTests(ctx context.Context, files []string) (Bundle, error) {
	const entry = `import { run } from "test:runner"; import %s; __host.define(run); export {};`
	modules := map[string]string{testModule: "src/test/index.ts", "test:runner": "src/test/runner.ts"}
	return b.build(ctx, entryPlugin(b.dir, files, entry), api.Plugin{Name: "test", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^(` + testModule + `|test:runner)$`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Namespace: hostSpace, Path: modules[args.Path]}, nil
		})
		// A package.json with "sideEffects": false would have the tests dropped.
		build.OnResolve(api.OnResolveOptions{Filter: `^\./`, Namespace: hostSpace}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if !strings.HasPrefix(args.Importer, "logic:") {
				return api.OnResolveResult{}, nil
			}
			file := build.Resolve(args.Path, api.ResolveOptions{ResolveDir: args.ResolveDir, Kind: args.Kind})
			return api.OnResolveResult{Namespace: file.Namespace, Path: file.Path, Errors: file.Errors}, nil
		})
	}})
}
