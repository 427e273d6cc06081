// Package structs reads the fields of Go structs as cells.
package structs

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mostnet/mostnet/internal/decimal"
)

// A Kind is the sort of cell that a field holds.
type Kind int

// The kinds.
const (
	Unsupported Kind = iota
	Number
	Boolean
	Text
	Time
)

// A Field is a column of a struct.
type Field struct {
	Name string // from its tag, or else its own, after those of any structs that hold it
	Kind Kind
	Type reflect.Type

	path []step
}

// A step leads into a struct, through any pointer to it.
type step struct {
	field    int
	nullable bool // the struct is such as sql.NullString, with a value and then Valid
}

// Fields lists a struct's exported fields, less those tagged `mostnet:"-"`. An
// embedded struct's fields count as its own, and another struct's are named Outer.Inner.
func Fields(t reflect.Type) []Field { return collect(t, "", nil, nil) }

func collect(t reflect.Type, prefix string, path []step, within []reflect.Type) (fields []Field) {
	for field := range t.Fields() {
		tag, inner := field.Tag.Get("mostnet"), pointee(field.Type)
		isPromoted := field.Anonymous && tag == "" && kindOf(inner) == Unsupported && inner.Kind() == reflect.Struct
		if tag == "-" || !field.IsExported() && !isPromoted {
			continue
		}
		name, path := prefix+cmp.Or(tag, field.Name), append(slices.Clip(path), step{field: field.Index[0]})
		if isNullable(inner) {
			inner, path = pointee(inner.Field(0).Type), append(path, step{nullable: true})
		}
		var held []Field
		if kindOf(inner) == Unsupported && inner.Kind() == reflect.Struct && inner != t && !slices.Contains(within, inner) {
			heldPrefix := name + "."
			if isPromoted {
				heldPrefix = prefix
			}
			held = collect(inner, heldPrefix, path, append(slices.Clip(within), t))
		}
		if held == nil && !isPromoted {
			held = []Field{{Name: name, Kind: kindOf(inner), Type: field.Type, path: path}}
		}
		fields = append(fields, held...)
	}
	return withoutShadowed(fields)
}

// withoutShadowed drops the promoted fields that a shallower one of the same name hides.
func withoutShadowed(fields []Field) []Field {
	depths := map[string]int{}
	for _, f := range fields {
		depths[f.Name] = min(cmp.Or(depths[f.Name], math.MaxInt), f.depth())
	}
	return slices.DeleteFunc(fields, func(f Field) bool { return f.depth() > depths[f.Name] })
}

func (f *Field) depth() int {
	if f.path[len(f.path)-1].nullable {
		return len(f.path) - 1
	}
	return len(f.path)
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).IsExported() &&
		t.Field(1).Name == "Valid" && t.Field(1).Type.Kind() == reflect.Bool
}

func kindOf(t reflect.Type) Kind {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return Time
	case t.Kind() == reflect.String:
		return Text
	case t.Kind() == reflect.Bool:
		return Boolean
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		return Number
	}
	return Unsupported
}

// A Cell is a field's value in one struct. The zero Cell is a blank.
type Cell struct{ value reflect.Value }

// In finds the field in an addressable struct. A nil pointer on the way, or a null, gives a blank.
func (f *Field) In(row reflect.Value) Cell {
	for _, s := range f.path {
		if s.nullable && !row.Field(1).Bool() {
			return Cell{}
		}
		if row = reflect.Indirect(row.Field(s.field)); !row.IsValid() {
			return Cell{}
		}
	}
	return Cell{row}
}

// Number gives a number as it is, a boolean as 0 or 1, a duration in seconds and
// a time in seconds since 1970. A blank, which the zero time is, gives NaN.
func (c Cell) Number() float64 {
	switch v := c.value; {
	case v.Kind() == reflect.Float64:
		return v.Float()
	case v.Kind() == reflect.Float32:
		return decimal.Widen(float32(v.Float()))
	case c.isDuration():
		return time.Duration(v.Int()).Seconds()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	case v.Kind() == reflect.Bool:
		return 0
	}
	if at := c.Time(); !at.IsZero() {
		return float64(at.Unix()) + float64(at.Nanosecond())/1e9
	}
	return math.NaN()
}

func (c Cell) isDuration() bool {
	return c.value.Kind() == reflect.Int64 && c.value.Type() == reflect.TypeFor[time.Duration]()
}

// Time gives a time, and otherwise the zero time.
func (c Cell) Time() time.Time {
	if c.value.Kind() != reflect.Struct {
		return time.Time{}
	}
	return *(*time.Time)(c.value.Addr().UnsafePointer()) // Interface would move the caller's struct to the heap
}

// Text gives a string, or a time with its zone, and "" for a blank.
func (c Cell) Text() string {
	if c.value.Kind() == reflect.String {
		return c.value.String()
	}
	at := c.Time()
	if at.IsZero() {
		return ""
	}
	if _, offset := at.Zone(); offset%60 != 0 { // an old local time, whose offset cannot be written
		at = at.UTC()
	}
	return at.Format(time.RFC3339Nano)
}

// AppendLabel spells a number or a boolean. A whole number keeps every digit.
func (c Cell) AppendLabel(dst []byte) []byte {
	switch v := c.value; {
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case v.CanInt() && !c.isDuration():
		return strconv.AppendInt(dst, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(dst, v.Uint(), 10)
	}
	if x := c.Number(); !math.IsNaN(x) {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	return dst
}

// IsLong reports a whole number with too many digits to be anything but an identifier.
func (c Cell) IsLong() bool {
	return (c.value.CanInt() || c.value.CanUint()) && math.Abs(c.Number()) >= 1e15
}

// Matching gives the fields that have a column's name or, if none has, those
// whose names differ from it only in letter case and in what separates the words.
func Matching(fields []Field, column string) []Field {
	loose := strings.NewReplacer("_", "", "-", "", " ", "", ".", "")
	var exact, alike []Field
	for _, f := range fields {
		if f.Name == column {
			exact = append(exact, f)
		} else if strings.EqualFold(loose.Replace(f.Name), loose.Replace(column)) {
			alike = append(alike, f)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}
