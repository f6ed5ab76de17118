package mock_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/engine"
)

func Example() {
	ctx := context.Background()
	process, err := engine.New(engine.Options{}).Compile(ctx, engine.Source{Dir: ".", FS: fstest.MapFS{"1-price.js": {Data: []byte(`
		import { DatabaseAgent, HttpAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
		export async function run() {
			const db = await DatabaseAgent.acquire("shop");
			const { cents } = await db.lookup("products", { sku: await SessionStorageAgent.get("sku") });
			const { rate } = await (await (await HttpAgent.acquire("bank")).fetch("/rates/USD")).json();
			await SessionStorageAgent.putJson("price", cents * rate);
			await db.execute("INSERT INTO quotes VALUES (?)", [cents * rate]);
		}`)}}})
	if err != nil {
		log.Fatal(err)
	}

	mocks, err := mock.New(ctx, mock.Options{
		Session:   map[string]any{"sku": "TEA"},
		Databases: map[string]mock.Database{"shop": {SQL: "CREATE TABLE products (sku, cents); INSERT INTO products VALUES ('TEA', 450)"}},
		HTTP:      map[string][]mock.Reply{"bank": {{Path: "/rates/USD", Body: []byte(`{"rate": 2}`)}}},
		Failures:  []mock.Failure{{Agent: "DatabaseAgent", Operation: "execute", Err: errors.New("the disk is full")}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer mocks.Close()

	task, _ := process.Run(ctx, engine.Input{Agents: mocks.Agents()})
	fmt.Println(task.Status, "-", task.Error)
	fmt.Printf("price: %s\n", mocks.Session()["price"])
	for _, call := range mocks.Calls("DatabaseAgent") {
		fmt.Println(call.Operation, call.Args)
	}
	// Output:
	// Complete with Error - Error: the disk is full
	// price: 900
	// lookup [{table products} {criteria [{sku TEA}]}]
	// execute [{sql INSERT INTO quotes VALUES (?)} {params [900]}]
}
