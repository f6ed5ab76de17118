package globals

var domExceptionModule = &module{globals: []string{"DOMException"}, script: "dom-exception.ts"}

var eventModule = &module{globals: []string{"Event", "CustomEvent"}, script: "event.ts"}

var eventTargetModule = &module{
	globals: []string{"EventTarget"},
	script:  "event-target.ts",
	natives: map[string]native{"event": exportsOf(eventModule)},
}

var abortModule = &module{
	globals: []string{"AbortController", "AbortSignal"},
	script:  "abort.ts",
	natives: map[string]native{"eventTarget": exportsOf(eventTargetModule)},
}
