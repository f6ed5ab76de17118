package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/inputs"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
)

type batchFlags struct {
	input             string
	reading           inputs.Options
	skip              int
	source, query     string
	out               string
	resume            bool
	threshold         ledger.Threshold
	assess            string
	parallel, retries int
	distribute        bool
}

// mostParallel is far more than helps, and keeps a slip from starting millions of workers.
const mostParallel = 10_000

var errSourceURL = errors.New("--source takes the name of a connection: give its URL with --connect NAME=URL")

func checkParallel(parallel int) error {
	if parallel < 1 || parallel > mostParallel {
		return fmt.Errorf("--parallel must be from 1 to %d", mostParallel)
	}
	return nil
}

func (f *batchFlags) addTo(command *cobra.Command) {
	set := command.Flags()
	set.SortFlags = false
	set.StringVar(&f.input, "input", "", "the `FILE` of inputs, or - for standard input")
	set.Func("format", "the input's `FORMAT`: jsonl, json, csv, tsv or lines (default: by its extension)", f.setFormat)
	set.Func("delimiter", "the `CHARACTER` between a table's fields, or tab (default: found)", f.setDelimiter)
	set.IntVar(&f.skip, "skip", 0, "how many `LINES` come before the header or the first input (default: found)")
	set.StringVar(&f.reading.Encoding, "encoding", "", "the `NAME` of the input's encoding, such as windows-1252 (default UTF-8)")
	set.StringVar(&f.source, "source", "", "take the inputs from the database of this `CONNECTION`")
	set.StringVar(&f.query, "query", "", "the `SQL` that selects them")
	set.StringVar(&f.reading.Key, "key", "", "the `FIELD` that identifies an input; those with equal keys run in order")
	set.StringVar(&f.out, "out", "", "the `DIR` for results.jsonl, the failed inputs and summary.json")
	set.BoolVar(&f.resume, "resume", false, "go on with the run in --out")
	set.Func("errorpct", "the `PERCENT` of inputs that may fail (default 0)", f.threshold.Set)
	set.StringVar(&f.assess, "assess", "", "a logic `FILE` that gets the summary, and fails the batch by throwing")
	set.IntVar(&f.parallel, "parallel", runtime.GOMAXPROCS(0), "run up to `N` inputs at once")
	set.IntVar(&f.retries, "retries", 0, "try a failed input up to `N` more times")
	set.BoolVar(&f.distribute, "distribute", false, "have the workers of --state run the inputs; --parallel then limits all of them together")
}

func (f *batchFlags) setFormat(text string) error {
	f.reading.Format = inputs.Format(text)
	if !slices.Contains([]inputs.Format{inputs.JSONLines, inputs.JSON, inputs.CSV, inputs.TSV, inputs.Lines}, f.reading.Format) {
		return errors.New("write jsonl, json, csv, tsv or lines")
	}
	return nil
}

func (f *batchFlags) setDelimiter(text string) error {
	if text == "tab" || text == `\t` {
		text = "\t"
	}
	if len(text) != 1 || text == `"` || text == "\n" || text == "\r" {
		return errors.New("write one ASCII character, or tab")
	}
	f.reading.Delimiter = text[0]
	return nil
}

// check refuses flags that do not go together, and completes those that say how to read the input.
func (f *batchFlags) check(command *cobra.Command) error {
	given := command.Flags().Changed
	switch {
	case (f.input == "") == (f.source == ""):
		return errors.New("batch needs either --input or --source")
	case f.resume && f.out == "":
		return errors.New("--resume needs the --out of the earlier run")
	case checkParallel(f.parallel) != nil:
		return checkParallel(f.parallel)
	case f.retries < 0 || f.skip < 0:
		return errors.New("--retries and --skip cannot be negative")
	case strings.Contains(f.source, ":"):
		return errSourceURL
	case f.source != "" && (f.query == "" || f.reading.Key == ""):
		return errors.New("--source needs --query, and as --key a column whose values are unique")
	case f.source != "" && slices.ContainsFunc([]string{"format", "delimiter", "skip", "encoding"}, given):
		return errors.New("--format, --delimiter, --skip and --encoding are for --input, not --source")
	case f.source != "":
		return nil
	case f.query != "":
		return errors.New("--query is for --source, not --input")
	case given("skip"):
		f.reading.Skip = &f.skip
	}
	return f.checkFormat()
}

func (f *batchFlags) checkFormat() error {
	if info, err := os.Stat(f.input); err == nil && info.IsDir() && f.input != "-" {
		return fmt.Errorf("%s is a folder: --input takes one file", f.input)
	}
	if slices.Contains([]string{".xlsx", ".xls", ".ods"}, strings.ToLower(filepath.Ext(f.input))) && f.reading.Format == "" {
		return fmt.Errorf("%s is a workbook: save its sheet as CSV", f.input)
	}
	if f.reading.Format == "" {
		format, known := inputs.FormatOf(f.input)
		f.reading.FormatGuessed = true
		if !known && f.input != "-" {
			return fmt.Errorf("the extension of %s does not tell its format: say --format jsonl, json, csv, tsv or lines", f.input)
		}
		if f.reading.Format = format; !known {
			f.reading.Format = inputs.JSONLines
		}
	}
	switch format := f.reading.Format; {
	case f.reading.Delimiter != 0 && format != inputs.CSV && format != inputs.TSV:
		return errors.New("--delimiter is for a table: add --format csv")
	case f.reading.Skip != nil && format == inputs.JSON:
		return errors.New("--skip does not go with a JSON array")
	case f.reading.Key != "" && format == inputs.Lines:
		return errors.New("--key does not go with plain lines, which have no fields")
	}
	return nil
}
