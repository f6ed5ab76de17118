package engine_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/engine"
)

func TestDenoCore(t *testing.T) {
	wantResult(t, logic(`
		const bytes = Deno.core.encode("é😀");
		return [bytes.constructor.name, [...bytes], Deno.core.decode(bytes), Deno.core.decode(new Uint8Array([0xef, 0xbb, 0xbf, 97, 0xff]))];
	`).run(t), `["Uint8Array",[195,169,240,159,152,128],"é😀","a`+"\uFFFD"+`"]`)
	wantError(t, logic(`Deno.core.encode(1)`).run(t), "TypeError: Deno.core.encode: the input must be a string, but is 1")
	wantError(t, logic(`Deno.core.decode("a")`).run(t), "TypeError: Deno.core.decode: the input must be")
}

func TestBufferRefusesHugeSizes(t *testing.T) {
	for _, code := range []string{
		`Buffer.alloc(2 ** 28 + 1)`,
		`Buffer.allocUnsafe(Infinity)`,
		`new Buffer(2 ** 40)`,
		`Buffer.from({ length: 2 ** 31 })`,
		`Buffer.concat([Buffer.alloc(1)], 2 ** 30)`,
		`Buffer.concat(Array(300).fill(Buffer.alloc(2 ** 20)))`,
		`Buffer.alloc(2 ** 27 + 1).toString("hex")`,
		`Buffer.alloc(2 ** 24 + 1).toJSON()`,
	} {
		t.Run(code, func(t *testing.T) {
			task := logic(code).run(t)
			wantError(t, task, "RangeError: Invalid ")
			wantError(t, task, "one call may make at most 256 MiB")
		})
	}
}

func TestBufferMethodsDoNotOutliveTheirTask(t *testing.T) {
	process := compile(t, logic(`
		const text = Buffer.from("a").toString();
		Object.getPrototypeOf(Buffer.prototype).toString = () => "changed";
		return text;
	`).source())
	for range 2 {
		wantResult(t, runTask(t, process, engine.Input{}), `"a"`)
	}
}

func TestBufferKeepsAnyBytes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		data := rapid.SliceOf(rapid.Byte()).Draw(rt, "data")
		task := logic(`
			let buffer = Buffer.from("` + hex.EncodeToString(data) + `", "hex");
			for (const name of ["latin1", "hex", "base64", "base64url"]) buffer = Buffer.from(buffer.toString(name), name);
			return [btoa(atob(buffer.toString("base64")))];
		`).run(t)
		if want, _ := json.Marshal([]string{base64.StdEncoding.EncodeToString(data)}); string(task.Result) != string(want) {
			rt.Fatalf("got %s (%v), want %s", task.Result, task.Error, want)
		}
	})
}
