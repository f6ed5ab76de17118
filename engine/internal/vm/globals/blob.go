package globals

import (
	"bytes"
	"encoding/base64"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

var blobModule = &module{
	globals: []string{"Blob", "File"},
	script:  "blob.ts",
	natives: map[string]native{"join": joinBytes, "streams": exportsOf(streamModule), "wellFormed": wellFormedText},
}

var fileReaderModule = &module{
	globals: []string{"FileReader"},
	script:  "file-reader.ts",
	natives: map[string]native{
		"base64":       fileAsBase64,
		"binaryString": fileAsBinaryString,
		"blob":         exportsOf(blobModule),
		"eventTarget":  exportsOf(eventTargetModule),
	},
}

// joinBytes copies an array of strings, ArrayBuffers and views into one new Uint8Array.
func joinBytes(r *realm, call goja.FunctionCall) goja.Value {
	var chunks [][]byte
	size := 0
	parts := call.Argument(0).ToObject(r.Runtime)
	for i := range parts.Get("length").ToInteger() {
		part := parts.GetIdx(i)
		chunk, ok := r.View(part)
		if !ok && goja.IsString(part) {
			chunk = []byte(part.String())
		}
		size += len(chunk)
		r.limitBytes("the data", size)
		chunks = append(chunks, chunk)
	}
	return r.Uint8Array(bytes.Join(chunks, nil))
}

func fileAsBase64(r *realm, call goja.FunctionCall) goja.Value {
	data := r.view(call.Argument(0), "the file")
	r.limitBytes("the data URL", base64.StdEncoding.EncodedLen(len(data)))
	return r.ToValue(base64.StdEncoding.EncodeToString(data))
}

func fileAsBinaryString(r *realm, call goja.FunctionCall) goja.Value {
	data := r.view(call.Argument(0), "the file")
	r.limitBytes("the binary string", 2*len(data))
	units := make([]uint16, len(data))
	for i, b := range data {
		units[i] = uint16(b)
	}
	return goja.StringFromUTF16(units)
}

func (r *realm) limitBytes(subject string, size int) {
	if size > values.MaxSize {
		r.Throw("RangeError", "%s would be larger than the limit of %d MiB", subject, values.MaxSize>>20)
	}
}
