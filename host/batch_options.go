package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loc-host/loc-host/host/internal/batch"
	"github.com/loc-host/loc-host/host/internal/batch/inputs"
)

// mostParallel is far more than helps, and keeps a slip from starting millions of workers.
const mostParallel = 10_000

func checkParallel(parallel int) error {
	if parallel < 1 || parallel > mostParallel {
		return fmt.Errorf("--parallel must be from 1 to %d", mostParallel)
	}
	return nil
}

// Validate reports options that do not go together, as [Process.Batch] does.
func (o BatchOptions) Validate() error {
	fromFile := o.Input != "" || o.Stream != nil
	switch {
	case fromFile == (o.Source != ""):
		return errors.New("batch needs either --input or --source")
	case o.Resume && o.Out == "":
		return errors.New("--resume needs the --out of the earlier run")
	case o.Parallel != 0 && checkParallel(o.Parallel) != nil:
		return checkParallel(o.Parallel)
	case o.Retries < 0 || o.Skip != nil && *o.Skip < 0:
		return errors.New("--retries and --skip cannot be negative")
	case fromFile && o.Query != "":
		return errors.New("--query is for --source, not --input")
	case fromFile:
		_, err := o.reading()
		return err
	case strings.Contains(o.Source, ":"):
		return errors.New("--source takes the name of a connection: give its URL with --connect NAME=URL")
	case o.Query == "" || o.Key == "":
		return errors.New("--source needs --query, and as --key a column whose values are unique")
	case o.Format != "" || o.Delimiter != 0 || o.Skip != nil || o.Encoding != "":
		return errors.New("--format, --delimiter, --skip and --encoding are for --input, not --source")
	}
	return nil
}

// reading says how to read the input file.
func (o BatchOptions) reading() (inputs.Options, error) {
	reading := inputs.Options{Format: inputs.Format(o.Format), Encoding: o.Encoding, Delimiter: o.Delimiter, Skip: o.Skip, Key: o.Key}
	if info, err := os.Stat(o.Input); o.Stream == nil && err == nil && info.IsDir() {
		return reading, fmt.Errorf("%s is a folder: --input takes one file", o.Input)
	}
	if o.Format == "" {
		format, known := inputs.FormatOf(o.Input)
		if slices.Contains([]string{".xlsx", ".xls", ".ods"}, strings.ToLower(filepath.Ext(o.Input))) {
			return reading, fmt.Errorf("%s is a workbook: save its sheet as CSV", o.Input)
		}
		if !known && o.Stream == nil {
			return reading, fmt.Errorf("the extension of %s does not tell its format: say --format jsonl, json, csv, tsv or lines", o.Input)
		}
		if !known {
			format = inputs.JSONLines
		}
		reading.Format = format
		reading.FormatGuessed = true
	}

	switch format := reading.Format; {
	case !slices.Contains([]inputs.Format{inputs.JSONLines, inputs.JSON, inputs.CSV, inputs.TSV, inputs.Lines}, format):
		return reading, errors.New("--format: write jsonl, json, csv, tsv or lines")
	case o.Delimiter != 0 && format != inputs.CSV && format != inputs.TSV:
		return reading, errors.New("--delimiter is for a table: add --format csv")
	case o.Skip != nil && format == inputs.JSON:
		return reading, errors.New("--skip does not go with a JSON array")
	case o.Key != "" && format == inputs.Lines:
		return reading, errors.New("--key does not go with plain lines, which have no fields")
	}
	return reading, nil
}

func (o BatchOptions) source(w *Workspace) (batch.Source, error) {
	if o.Source != "" {
		return &batch.Query{Connection: o.Source, SQL: o.Query, Key: o.Key, Pools: w.loader.Pools()}, nil
	}
	reading, err := o.reading()
	reading.MaxPayload = w.loader.MaxPayload
	return &batch.File{Name: cmp.Or(o.Input, "the stream"), Stream: o.Stream, Options: reading}, err
}
