package words

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// optionOrOther matches quoted text, or else a whole word with its dots and
// slashes, so that no part of a user's name or path is taken for an option.
var (
	optionOrOther = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\pL\pN_/\\-]+(?:\.+[\pL\pN_/\\-]+)*`)
	optionName    = regexp.MustCompile(`^((?:table\.|[A-Z][a-z]+)?Options|Columns|Goal|Method|Run)\.([A-Z]\w*)$`)
)

// RenameOptions respells each option that a message names by its Go field, such
// as Goal.MaxError, for users who set it some other way. Quoted text is the
// user's own, and is left alone.
func RenameOptions(message string, spell func(owner, field string) string) string {
	return optionOrOther.ReplaceAllStringFunc(message, func(word string) string {
		if parts := optionName.FindStringSubmatch(word); parts != nil {
			return spell(parts[1], parts[2])
		}
		return word
	})
}

// Separated writes a Go name in lower case with a separator between its words: MaxError gives max-error.
func Separated(name string, separator rune) string {
	var text strings.Builder
	previous := 'A'
	for _, r := range name {
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			text.WriteRune(separator)
		}
		text.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return text.String()
}

// messageFields are the fields, in any result, that hold the library's own words
// rather than a user's names or cells.
var messageFields = []string{"Notes", "Warnings", "Reason", "Why"}

// Reworded returns a copy of a result with each of its messages reworded.
func Reworded[T any](result T, reword func(string) string) T {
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
	case kind == reflect.Slice && v.Len() > 0 && v.Type().Elem().Kind() > reflect.Complex128: // numbers hold no words
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			rewordInPlace(v.Index(i), isMessage, reword)
		}
	}
}
