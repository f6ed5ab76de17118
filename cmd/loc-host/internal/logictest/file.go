package logictest

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/buildproblem"
	"github.com/loc-host/loc-host/internal/layout"
	"github.com/loc-host/loc-host/internal/problem"
)

// A plannedStep is one thing that a test file can be asked to run. It is StepPlan in the SDK.
type plannedStep struct {
	Kind               string
	Names              []string
	Skip               bool
	Timeout, ExtraTime float64
	Stack              string
	First, End         int
}

const (
	kindTest     = "test"
	kindAfterAll = "afterAll"

	// longest is a time limit that only stands in for none.
	longest = 1000 * time.Hour
)

// A fileRun runs the steps of one file, in order.
type fileRun struct {
	*run
	path  string
	reads reads
	code  Code
	steps []plannedStep
	tasks keptTasks
}

func (r *run) runFile(ctx context.Context, path string) *File {
	if ctx.Err() != nil {
		return nil
	}
	file, started := &File{Path: path}, time.Now()
	f := &fileRun{run: r, path: path, code: Code{Dir: filepath.Dir(path)}}
	defer f.tasks.closeFrom(0)
	if file.Broken = f.load(ctx); file.Broken == nil {
		file.Tests = f.runSteps(ctx, 0, len(f.steps), nil)
	}
	file.Duration, file.Reads = time.Since(started), f.reads.list()
	return file
}

// load builds the file, and asks it for its steps.
func (f *fileRun) load(ctx context.Context) *Failure {
	onRead := f.reads.observer(f.Host.OnRead)
	if onRead != nil {
		for _, name := range layout.SettingsFiles(f.code.Dir, f.Host.EnvFiles) {
			onRead(name)
		}
	}
	var err error
	f.code.Process, err = f.engine.Compile(ctx, engine.Source{
		Dir: f.code.Dir, Logics: []engine.Logic{{File: filepath.Base(f.path)}},
		Test: true, Reuse: true, Timeout: longest, OnRead: onRead,
	})
	if err != nil {
		return &Failure{Problem: buildproblem.InFolder(f.code.Dir, err)}
	}
	if failure := f.runStep(ctx, -1, plannedStep{}); failure != nil {
		return failure
	}
	if !slices.ContainsFunc(f.steps, func(s plannedStep) bool { return s.Kind == kindTest }) {
		return &Failure{Problem: problem.List{{File: f.path, Message: "declares no test", Fix: `Import test from "loc-host/test", and call it.`}}}
	}
	return nil
}

// runSteps runs the steps from first to just before end. If a beforeAll around them has failed, it runs none.
func (f *fileRun) runSteps(ctx context.Context, first, end int, blocked *Failure) (tests []Test) {
	for place := first; place < end; place++ {
		switch step := f.steps[place]; {
		case step.Kind == kindTest:
			if f.picks(step) {
				tests = append(tests, f.runTest(ctx, place, blocked))
			}
		case blocked != nil || !slices.ContainsFunc(f.steps[step.First:step.End], f.runs):
		case step.Kind == kindAfterAll:
			if test := f.runTest(ctx, place, nil); test.Failure != nil {
				tests = append(tests, test)
			}
		default:
			if failure := f.runStep(ctx, place, step); failure != nil {
				// The suite's own afterAll still runs, to undo what was begun.
				last := step.End
				if closing := f.steps[last-1]; closing.Kind == kindAfterAll && closing.First == step.First && len(closing.Names) == len(step.Names) {
					last--
				}
				tests, place = append(tests, f.runSteps(ctx, place+1, last, failure)...), last-1
			}
		}
	}
	return tests
}

func (f *fileRun) runTest(ctx context.Context, place int, blocked *Failure) Test {
	step, started := f.steps[place], time.Now()
	test := Test{Names: step.Names, Line: step.origin().Line, Skipped: step.Skip}
	if step.Skip {
		return test
	}
	if test.Failure = blocked; blocked == nil {
		test.Failure = f.runStep(ctx, place, step)
	}
	test.Duration = time.Since(started)
	return test
}

func (f *fileRun) picks(step plannedStep) bool {
	return f.Pattern == nil || f.Pattern.MatchString(strings.Join(step.Names, " ")) || f.Pattern.MatchString(Test{Names: step.Names}.Title())
}

func (f *fileRun) runs(step plannedStep) bool {
	return step.Kind == kindTest && !step.Skip && f.picks(step)
}
