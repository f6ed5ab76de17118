package engine_test

import (
	"net/http"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

func TestTaskInContext(t *testing.T) {
	task := files{"1.js": empty, "2.js": station(`
		const { taskKey, taskId, startTimestamp, startAt, dataProcess, currentLogic, executedLogics } = ctx.task;
		console.log(taskKey.taskId, taskKey.executionId);
		ResultAgent.finalize([
			/^[\w-]{22}$/.test(taskKey.taskId) && taskKey.taskId !== taskKey.executionId,
			taskId.id === taskKey.taskId && taskId.executionId === taskKey.executionId,
			startTimestamp instanceof Date && +startAt === +startTimestamp && startAt <= Date.now(),
			dataProcess.name, dataProcess.revision, currentLogic.name, executedLogics.map((logic) => logic.name), Object.keys(ctx),
		])`, "")}.run(t)
	wantResult(t, task, `[true,true,true,"process",1,"2",["1"],["task","payload","finish"]]`)
	wantEqual(t, "ids", logged(task), task.TaskID+" "+task.ExecutionID)
}

func TestPayload(t *testing.T) {
	process := compile(t, logic(`
		const { request, requestId } = (await ctx.payload()).http;
		return { ...request, data: request.data instanceof Uint8Array && [...request.data], requestId }`).source())

	wantResult(t, runTask(t, process, engine.Input{ExecutionID: "e"}),
		`{"method":"GET","scheme":"http","host":"localhost","path":"/","query":"","headers":{},"version":"HTTP/1.1","data":[],"params":{},"requestId":"e"}`)
	wantResult(t, runTask(t, process, engine.Input{
		ExecutionID: "e", Body: []byte{0, 255}, Scheme: "https", Host: "h", Path: "/p", Query: "a=1", Version: "HTTP/2.0",
		Header: http.Header{"X-A": {"1", "2"}, "Cookie": {"a=1", "b=2"}},
	}), `{"method":"POST","scheme":"https","host":"h","path":"/p","query":"a=1","headers":{"cookie":"a=1; b=2","x-a":"1, 2"},"version":"HTTP/2.0","data":[0,255],"params":{},"requestId":"e"}`)
}
