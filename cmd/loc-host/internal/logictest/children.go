package logictest

import (
	"context"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/argument"
)

// readAnswer reads what stands in for a process that logic calls.
func readAnswer(value argument.Value) mock.Process {
	given := value.Object("result", "error")
	answer := mock.Answer{Error: readError(given.Get("error"))}
	if result := given.Get("result"); !result.IsMissing() {
		answer.Result = readValue(result)
	}
	if thrown := answer.Error; thrown != nil && thrown.Name == "" {
		thrown.Name = "Error"
	}
	return answer
}

// findChild gives the mocks the real processes beside the one under test. They get its variables.
func (s *step) findChild(tested *process, variables map[string]string) func(context.Context, string) (mock.Process, error) {
	return func(_ context.Context, name string) (mock.Process, error) {
		found, err := tested.workspace.Callee(s.processes.ctx, name)
		for _, file := range tested.laterReads.list() {
			s.reads.add(file)
		}
		if err != nil {
			return nil, err
		}
		return child{process: found.Process, variables: variables}, nil
	}
}

type child struct {
	process   *engine.Process
	variables map[string]string
}

func (c child) Run(ctx context.Context, input engine.Input) (*engine.Task, error) {
	input.Variables = c.variables
	return c.process.Run(ctx, input)
}
