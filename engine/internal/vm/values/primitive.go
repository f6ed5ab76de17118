package values

import "github.com/dop251/goja"

// Primitive is the standard's ToPrimitive, for the hint "default" or "number". goja offers it only
// together with a conversion to a string or a number.
func (b *Bridge) Primitive(value goja.Value, hint string) goja.Value {
	object, ok := value.(*goja.Object)
	if !ok {
		return value
	}
	if convert := object.GetSymbol(goja.SymToPrimitive); !IsNullish(convert) {
		value = b.Call(convert, object, b.ToValue(hint))
	} else {
		for _, name := range [...]string{"valueOf", "toString"} {
			method, ok := goja.AssertFunction(object.Get(name))
			if ok && isObject(value) {
				value = Must(method(object))
			}
		}
	}
	if isObject(value) {
		b.Throw("TypeError", "Cannot convert object to primitive value")
	}
	return value
}

// ToText converts a value as a template literal does. goja's ToString lets a symbol through.
func (b *Bridge) ToText(value goja.Value) string {
	value = value.ToString()
	if _, isSymbol := value.(*goja.Symbol); isSymbol {
		b.Throw("TypeError", "Cannot convert a Symbol value to a string")
	}
	return value.String()
}

func isObject(value goja.Value) bool {
	_, ok := value.(*goja.Object)
	return ok
}
