package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/inputs"
	"github.com/loc-host/loc-host/engine"
)

// version is that of the folder's format: the files in progressDir.
const version = 1

const (
	progressDir = ".progress"
	stateFile   = "state.json"
	summaryFile = "summary.json"
)

// ResultsFile gives the path of a folder's results.jsonl.
func ResultsFile(dir string) string { return filepath.Join(dir, "results.jsonl") }

// JournalFile gives the path of a folder's journal, which grows as long as a run makes progress.
func JournalFile(dir string) string { return filepath.Join(dir, progressDir, "journal") }

// A Folder is the output folder of a run, which no other can use until it is closed.
type Folder struct {
	dir   string
	lock  *flock.Flock
	state state
	offer string
}

type state struct {
	Version int `json:"version"`
	// Input identifies the inputs, and how they are read.
	Input   string       `json:"input"`
	Frame   inputs.Frame `json:"frame"`
	Verdict *Verdict     `json:"verdict,omitempty"`
	// Notes has what the verdict's groups keep out of summary.json.
	Notes []note `json:"notes,omitempty"`
}

type note struct {
	Place   string  `json:"place"`
	LastLog *string `json:"lastLog"`
}

// A Verdict is how a run ended.
type Verdict struct {
	Summary Summary `json:"summary"`
	// Assessor is the digest of the --assess logic, and Objection what it threw.
	Assessor  string        `json:"assessor,omitempty"`
	Objection *engine.Error `json:"objection,omitempty"`
}

// Open takes a folder for a run, and makes it if need be. One that holds an earlier run is refused
// unless this run resumes it.
func Open(dir string, resume bool) (*Folder, error) {
	f := &Folder{dir: dir, state: state{Version: version}}
	if _, err := os.Stat(f.Path("")); err != nil && f.hasOutputs() {
		return nil, fmt.Errorf("%s holds results that no batch can resume: choose another folder", dir)
	}
	if err := os.MkdirAll(f.Path(""), 0o777); err != nil {
		return nil, err
	}
	if err := f.take(); err != nil {
		return nil, err
	}
	if err := errors.Join(f.readState(resume), f.readOffer()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Folder) hasOutputs() bool {
	for _, pattern := range []string{"results.jsonl", summaryFile, "failed.*"} {
		if found, _ := fs.Glob(os.DirFS(f.dir), pattern); found != nil {
			return true
		}
	}
	return false
}

// take waits a little for the lock, which a run that was just killed may still hold.
func (f *Folder) take() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	f.lock = flock.New(f.Path("lock"))
	_, err := f.lock.TryLockContext(ctx, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another batch is using %s", f.dir)
	}
	return err
}

func (f *Folder) readState(resume bool) error {
	text, err := os.ReadFile(f.Path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var earlier state
	if err := json.Unmarshal(text, &earlier); err != nil {
		return fmt.Errorf("%s: %w", f.Path(stateFile), err)
	}
	journal, err := os.Stat(JournalFile(f.dir))
	switch {
	case earlier.Version != version:
		return fmt.Errorf("%s was written by another version of loc-host (format %d, not %d)", f.dir, earlier.Version, version)
	case earlier.Verdict == nil && (err != nil || journal.Size() == 0):
		return nil // it ran nothing
	case !resume:
		return fmt.Errorf("%s holds an earlier run: add --resume to go on with it, or choose another folder", f.dir)
	}
	if f.state = earlier; earlier.Verdict != nil && len(earlier.Notes) == len(earlier.Verdict.Summary.Errors) {
		for i, kept := range earlier.Notes {
			earlier.Verdict.Summary.Errors[i].Place, earlier.Verdict.Summary.Errors[i].LastLog = kept.Place, kept.LastLog
		}
	}
	return nil
}

// Path gives the path of a file that is kept only for the sake of resuming.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, progressDir, name) }

// Claim ties the folder to an input, and refuses any other than that of the run which it holds.
func (f *Folder) Claim(input string, frame inputs.Frame) error {
	if f.state.Input != "" && f.state.Input != input {
		return fmt.Errorf("the input, or a flag that says how to read it, has changed since the run in %s began: it cannot be resumed", f.dir)
	}
	if f.state.Input == "" { // a run that never started may have left the failed inputs of another format
		stale, _ := fs.Glob(os.DirFS(f.dir), "failed.*")
		for _, name := range stale {
			if info, err := os.Stat(filepath.Join(f.dir, name)); err == nil && info.Size() == 0 {
				_ = os.Remove(filepath.Join(f.dir, name))
			}
		}
	}
	f.state.Input, f.state.Frame = input, frame
	return f.writeState()
}

// OfferFile gives the path of the file that holds [Folder.Offer].
func (f *Folder) OfferFile() string { return f.Path("offer") }

// Offer gives the id under which workers may have some of the run's inputs or outcomes, or "".
func (f *Folder) Offer() string { return f.offer }

// SetOffer changes that id.
func (f *Folder) SetOffer(id string) error {
	if f.offer = id; id == "" {
		return os.RemoveAll(f.OfferFile())
	}
	return f.replace(f.OfferFile(), []byte(id))
}

func (f *Folder) readOffer() error {
	id, err := os.ReadFile(f.OfferFile())
	if f.offer = string(id); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Verdict gives that of the run in the folder, if it has ended.
func (f *Folder) Verdict() *Verdict { return f.state.Verdict }

// End writes the summary, and removes what only a run that is cut off needs.
func (f *Folder) End(verdict Verdict, temporary ...string) error {
	f.state.Verdict, f.state.Notes = &verdict, nil
	for _, group := range verdict.Summary.Errors {
		f.state.Notes = append(f.state.Notes, note{group.Place, group.LastLog})
	}
	if err := f.replace(filepath.Join(f.dir, summaryFile), verdict.Summary.JSON()); err != nil {
		return err
	}
	if err := f.writeState(); err != nil {
		return err
	}
	for _, name := range append(temporary, JournalFile(f.dir)) {
		if err := os.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) writeState() error {
	text, err := encode(f.state, "  ")
	if err != nil {
		return err
	}
	return f.replace(f.Path(stateFile), text)
}

// replace writes a file whole or not at all.
func (f *Folder) replace(name string, data []byte) error {
	file, err := os.Create(f.Path("new"))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

// Close lets another run have the folder.
func (f *Folder) Close() {
	_ = f.lock.Close() // the process's end would do the same
}
