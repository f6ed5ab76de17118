package engine_test

import (
	"strings"
	"testing"
)

func TestLogicsRunInNaturalOrder(t *testing.T) {
	const want = "0 0-a 00-b 1_e 01-c 1-d 1.5-i 1.10-j 2-f ３-k 010-g 10-h １１-l a B step0-x step1-x step10-x aggregator"
	logics := files{}
	for name := range strings.FieldsSeq(want) {
		logics[name+".js"] = `export function run(ctx) { console.log(ctx.task.currentLogic.name) }`
	}
	wantEqual(t, "the order", logged(logics.run(t)), want)
}
