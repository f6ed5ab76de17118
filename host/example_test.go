package host_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) {
	host.SandboxMain()
	testdb.Main(m)
}

var shop = fstest.MapFS{
	"loc.yaml": {Data: []byte(`
variables: { RATE: "2" }
routes:
  - { method: POST, path: /double, processes: [double], encapsulation: false }
  - { method: POST, path: /later, processes: [double], mode: async }`)},
	"double/1.js": {Data: []byte(`
import { LogicVariable, ResultAgent } from "@fstnetwork/loc-logic-sdk";
export async function run(ctx) {
  const n = Number(new TextDecoder().decode((await ctx.payload()).http.request.data));
  if (n < 0) throw new RangeError("it is negative");
  ResultAgent.finalize(n * LogicVariable.get("RATE"));
}`)},
}

func Example() {
	state, err := os.MkdirTemp("", "")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)

	workspace, err := host.Open(host.Options{FS: shop, State: state})
	if err != nil {
		log.Fatal(err)
	}
	defer workspace.Close()
	server, err := workspace.Serve(context.Background(), host.ServeOptions{})
	if err != nil {
		log.Fatal(err)
	}

	listening := httptest.NewServer(server.Routes)
	defer listening.Close()
	response, err := http.Post(listening.URL+"/double", "text/plain", strings.NewReader("21"))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	_, _ = io.Copy(os.Stdout, response.Body)
	// Output: 42
}

func ExampleProcess_Run() {
	workspace, err := host.Open(host.Options{FS: shop})
	if err != nil {
		log.Fatal(err)
	}
	defer workspace.Close()
	process, err := workspace.Process(context.Background(), "double")
	if err != nil {
		log.Fatal(err)
	}
	task, err := process.Run(context.Background(), engine.Input{Body: []byte("-1")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.Error.Stack)
	// Output:
	// RangeError: it is negative
	//     at run (1.js:5:20)
}

func ExampleProcess_Batch() {
	workspace, err := host.Open(host.Options{FS: shop})
	if err != nil {
		log.Fatal(err)
	}
	defer workspace.Close()
	process, err := workspace.Process(context.Background(), "double")
	if err != nil {
		log.Fatal(err)
	}
	result, err := process.Batch(context.Background(), host.BatchOptions{Stream: strings.NewReader("1\n2\n"), Results: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Summary.Passed)
	// Output:
	// {"index":1,"status":"OK","result":2}
	// {"index":2,"status":"OK","result":4}
	// true
}
