package globals

import (
	"math"
	"math/big"
	"strings"

	"github.com/dop251/goja"
)

// A numberFormat is what the name of a method such as readUInt16BE says.
type numberFormat struct {
	size                     int // in bytes, or 0 if an argument gives it
	signed, float, bigEndian bool
}

const (
	bigIntSize      = 8
	mostIntegerSize = 6 // of a JavaScript number
)

// bufferNumberMethod gives the method that reads or writes a number, or nil if the name is of none.
func bufferNumberMethod(name string) native {
	if rest, ok := strings.CutPrefix(name, "read"); ok {
		if format, ok := parseNumberFormat(rest); ok {
			return format.read
		}
	} else if rest, ok := strings.CutPrefix(name, "write"); ok {
		if format, ok := parseNumberFormat(rest); ok {
			return format.write
		}
	}
	return nil
}

func parseNumberFormat(name string) (f numberFormat, ok bool) {
	kind, little := strings.CutSuffix(name, "LE")
	if !little {
		kind, f.bigEndian = strings.CutSuffix(name, "BE")
	}
	switch kind {
	case "Int", "UInt", "Uint":
	case "Int8", "UInt8", "Uint8":
		f.size = 1
	case "Int16", "UInt16", "Uint16":
		f.size = 2
	case "Int32", "UInt32", "Uint32":
		f.size = 4
	case "BigInt64", "BigUInt64", "BigUint64":
		f.size = bigIntSize
	case "Float":
		f.size, f.float = 4, true
	case "Double":
		f.size, f.float = 8, true
	default:
		return f, false
	}
	f.signed = !strings.Contains(kind, "U")
	return f, (little || f.bigEndian) == (f.size != 1)
}

// field gives the number's bytes and where they end, from the arguments (offset[, byteLength]) at first.
func (f numberFormat) field(r *realm, call goja.FunctionCall, first int) (field []byte, end int) {
	data, size := r.thisBytes(call), f.size
	if size == 0 {
		r.numberArgument(call.Argument(first), "offset")
		size = r.integerArgument(call.Argument(first+1), "byteLength", 1, mostIntegerSize)
	}
	if size > len(data) {
		r.throwCoded("RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", "Buffer: the number takes %d bytes, but the buffer has %d", size, len(data))
	}
	offset := r.indexArgument(call.Argument(first), "offset", 0, len(data)-size)
	return data[offset : offset+size], offset + size
}

// shift gives the place of a field's byte in the number.
func (f numberFormat) shift(index, size int) int {
	if f.bigEndian {
		index = size - 1 - index
	}
	return 8 * index
}

func (f numberFormat) read(r *realm, call goja.FunctionCall) goja.Value {
	field, _ := f.field(r, call, 0)
	var bits uint64
	for i, b := range field {
		bits |= uint64(b) << f.shift(i, len(field))
	}
	return r.ToValue(f.fromBits(bits, len(field)))
}

func (f numberFormat) fromBits(bits uint64, size int) any {
	switch unused := 64 - 8*size; {
	case f.float && size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	case f.float:
		return math.Float64frombits(bits)
	case size == bigIntSize && f.signed:
		return big.NewInt(int64(bits))
	case size == bigIntSize:
		return new(big.Int).SetUint64(bits)
	case f.signed:
		return int64(bits<<unused) >> unused
	default:
		return int64(bits)
	}
}

func (f numberFormat) write(r *realm, call goja.FunctionCall) goja.Value {
	field, end := f.field(r, call, 1)
	bits := f.toBits(r, call.Argument(0), len(field))
	for i := range field {
		field[i] = byte(bits >> f.shift(i, len(field)))
	}
	return r.ToValue(end)
}

func (f numberFormat) toBits(r *realm, value goja.Value, size int) uint64 {
	switch {
	case f.float && size == 4:
		return uint64(math.Float32bits(float32(value.ToFloat())))
	case f.float:
		return math.Float64bits(value.ToFloat())
	case size == bigIntSize:
		return f.bigIntBits(r, value)
	default:
		return f.integerBits(r, value, size)
	}
}

func (f numberFormat) integerBits(r *realm, value goja.Value, size int) uint64 {
	least, most := int64(0), int64(1)<<(8*size)-1
	if f.signed {
		least, most = -most/2-1, most/2
	}
	number := value.ToFloat()
	if number < float64(least) || number > float64(most) {
		r.throwOutOfRange("the value", least, most, value)
	}
	if math.IsNaN(number) {
		return 0
	}
	return uint64(int64(number))
}

func (f numberFormat) bigIntBits(r *realm, value goja.Value) uint64 {
	if !goja.IsBigInt(value) {
		r.throwWrongType("the value", "a BigInt", value)
	}
	number := value.Export().(*big.Int)
	if f.signed {
		if !number.IsInt64() {
			r.throwOutOfRange("the value", int64(math.MinInt64), int64(math.MaxInt64), value)
		}
		return uint64(number.Int64())
	}
	if !number.IsUint64() {
		r.throwOutOfRange("the value", 0, uint64(math.MaxUint64), value)
	}
	return number.Uint64()
}
