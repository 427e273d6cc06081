// Package mirror copies values between the library's public structs and their
// internal twins, so that neither side's changes leak into the other unseen.
// This package's test writes the public result types from the internal ones.
package mirror

import "reflect"

// To copies from into a T, matching fields by name and embedded structs by position.
// Slices are copied. A pointer is shared when both sides give it the same type.
func To[T, From any](from From) (to T) {
	assign(reflect.ValueOf(&to).Elem(), reflect.ValueOf(&from).Elem())
	return to
}

func assign(to, from reflect.Value) {
	switch kind := to.Kind(); {
	case from.IsZero():
	case kind == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			assign(to.Index(i), from.Index(i))
		}
	case to.Type() == from.Type():
		to.Set(from)
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		assign(to.Elem(), from.Elem())
	case kind == reflect.Struct:
		for field, value := range to.Fields() {
			if twin, ok := from.Type().FieldByName(field.Name); ok && field.IsExported() {
				assign(value, from.FieldByIndex(twin.Index))
			} else if field.Anonymous {
				assign(value, from.Field(field.Index[0]))
			}
		}
	default:
		to.Set(from.Convert(to.Type()))
	}
}
