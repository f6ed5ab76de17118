package sdkjs

import "embed"

// Editor holds what an editor needs beside [Source]: the types of the globals, and the schema of loc.yaml.
//
//go:embed ambient/globals.d.ts loc.schema.json
var Editor embed.FS
