package fittest

import (
	"reflect"
	"testing"
)

// EachField calls check once for every number, string and flag that a T holds, at any
// depth. Its values have every pointer and list filled, and differ only in that field.
func EachField[T any](t *testing.T, check func(field string, plain, changed T)) {
	t.Helper()
	var plain T
	for i, field := range fill(t, reflect.ValueOf(&plain).Elem(), reflect.TypeFor[T]().Name()) {
		var changed T
		switch value := fill(t, reflect.ValueOf(&changed).Elem(), "")[i].value; {
		case value.CanInt():
			value.SetInt(1)
		case value.CanUint():
			value.SetUint(1)
		case value.CanFloat():
			value.SetFloat(1)
		case value.Kind() == reflect.Bool:
			value.SetBool(true)
		case value.Kind() == reflect.String:
			value.SetString("changed")
		default:
			t.Fatalf("%s is a %v, which is not plain data", field.name, value.Kind())
		}
		check(field.name, plain, changed)
	}
}

type leaf struct {
	name  string
	value reflect.Value
}

func fill(t *testing.T, value reflect.Value, name string) (leaves []leaf) {
	t.Helper()
	if !value.CanSet() {
		t.Fatalf("%s is not exported, so the journal and the cluster would leave it out", name)
	}
	switch value.Kind() { //nolint:exhaustive // every other kind is a leaf
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		return fill(t, value.Elem(), name)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		return fill(t, value.Index(0), name)
	case reflect.Array:
		return fill(t, value.Index(0), name)
	case reflect.Struct:
		for i := range value.NumField() {
			leaves = append(leaves, fill(t, value.Field(i), name+"."+value.Type().Field(i).Name)...)
		}
		return leaves
	}
	return []leaf{{name, value}}
}
