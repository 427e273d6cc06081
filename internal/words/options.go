package words

import (
	"regexp"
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
