package bundle

import (
	"context"
	"encoding/json"
	"strconv"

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
	modules := make([]Module, len(files))
	for i := range files {
		output := meta.Outputs["[out]/"+strconv.Itoa(i)+".js"]
		modules[i] = Module{Exports: output.Exports, Imported: imported[output.EntryPoint]}
	}
	return modules, nil
}
