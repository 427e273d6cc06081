package cli

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mostnet/mostnet/internal/words"
)

// The library's messages name an option by its Go field. This file turns those names into flags.

// irregularFlags lists the fields whose flags are not simply their names.
var irregularFlags = map[string]string{
	"Targets": "target", "Keys": "key", "Strategies": "strategy", "Deadline": "time-limit", "RandomSplit": "split random",
}

func flagFor(_, field string) string {
	return "--" + cmp.Or(irregularFlags[field], words.Separated(field, '-'))
}

// withFlags rewords one message: Goal.MaxError becomes --max-error.
func withFlags(message string) string { return words.RenameOptions(message, flagFor) }

// messageFields are the fields, in any result, that hold the library's own words
// rather than a user's names or cells.
var messageFields = []string{"Notes", "Warnings", "Reason", "Why"}

// reworded returns a copy of a result with each of its messages reworded.
func reworded[T any](result T, reword func(string) string) T {
	rewordInPlace(reflect.ValueOf(&result).Elem(), false, reword)
	return result
}

// rewordInPlace copies whatever v points to before changing it, as results share their slices with models.
func rewordInPlace(v reflect.Value, isMessage bool, reword func(string) string) {
	switch kind := v.Kind(); {
	case kind == reflect.String && isMessage:
		v.SetString(reword(v.String()))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				rewordInPlace(value, slices.Contains(messageFields, field.Name), reword)
			}
		}
	case kind == reflect.Pointer && !v.IsNil():
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		v.Set(own)
		rewordInPlace(own.Elem(), isMessage, reword)
	case kind == reflect.Slice && v.Len() > 0:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			rewordInPlace(v.Index(i), isMessage, reword)
		}
	}
}
