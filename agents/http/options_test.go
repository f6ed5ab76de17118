package http_test

import "testing"

// The usual options do without a Request, which any further one brings in.
func TestUsualOptionsSendWhatARequestWould(t *testing.T) {
	f := newFixture(t)
	f.gives(`
		const outcome = (init) => sent("/", init).then(JSON.stringify, (error) => error.message);
		const different = [];
		for (const method of [undefined, "GET", "POST", "post", "DELETE", "HEAD!"])
			for (const body of [undefined, null, "", "é\ud800"])
				for (const headers of [undefined, { "Content-Type": "a/b", "X-A": "1 2" }, { a: "1", A: "2" }, { a: " 1" }, { a: 1 }, { "a:b": "c" }, { a: "1\n" }, [["a", "1"]]]) {
					const init = { method, body, headers };
					if (await outcome(init) !== await outcome({ ...init, redirect: "follow" })) different.push(init);
				}
		return different`, `[]`)
}
