// Package sdkjs embeds the source of the SDK that logic imports.
package sdkjs

import "embed"

// Source holds the SDK's TypeScript modules under src. The entry point is src/index.ts, and that of
// loc-host/test is src/test/index.ts.
//
//go:embed src/*.ts src/test/*.ts
var Source embed.FS
