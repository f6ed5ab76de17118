package bundle

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// A Module is what can be known of a file without running it.
type Module struct {
	Exports []string
	// Imported tells that another of the files imports this one, directly or not.
	Imported bool
}

// Inspect describes each of the files, and reports every problem in them and in their imports.
func (b *Bundler) Inspect(ctx context.Context, files []string) ([]Module, error) {
	options := api.BuildOptions{Outdir: "[out]", Metafile: true}
	for i, file := range files {
		entry := api.EntryPoint{InputPath: "./" + file, OutputPath: strconv.Itoa(i)}
		options.EntryPointsAdvanced = append(options.EntryPointsAdvanced, entry)
	}
	result, err := b.run(ctx, options)
	if err != nil {
		return nil, err
	}

	var meta struct {
		Inputs  map[string]struct{ Imports []struct{ Path string } }
		Outputs map[string]struct {
			EntryPoint string
			Exports    []string
		}
	}
	if err := json.Unmarshal([]byte(result.Metafile), &meta); err != nil {
		return nil, err
	}
	imported := map[string]bool{}
	for importer, input := range meta.Inputs {
		for _, dependency := range input.Imports {
			imported[dependency.Path] = imported[dependency.Path] || dependency.Path != importer
		}
	}
	for importer := range meta.Inputs {
		b.noteTypeImports(importer, imported)
	}
	modules := make([]Module, len(files))
	for i := range files {
		output := meta.Outputs["[out]/"+strconv.Itoa(i)+".js"]
		modules[i] = Module{Exports: output.Exports, Imported: imported[output.EntryPoint] || imported[withoutExtension(output.EntryPoint)]}
	}
	return modules, nil
}

// noteTypeImports finds the imports that esbuild drops without a trace because they name only types.
func (b *Bundler) noteTypeImports(importer string, imported map[string]bool) {
	file, ok := UserFile(importer)
	if !ok || loaders[path.Ext(file)] != api.LoaderTS {
		return
	}
	text, _ := b.read(file) // it has just been bundled
	for _, match := range regexp.MustCompile(`(?:from\s*|import\()["'](\.\.?/[^"']+)["']`).FindAllSubmatch(text, -1) {
		target := strings.TrimSuffix(importer, file) + path.Join(path.Dir(file), string(match[1]))
		imported[withoutExtension(target)] = true
	}
}

func withoutExtension(name string) string {
	if _, ok := loaders[path.Ext(name)]; ok {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}
