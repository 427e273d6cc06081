package cli

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// drivesTerminal reports whether text holds anything that visible would spell out.
func drivesTerminal(text string) bool { return visible(text) != text }

// shellWord quotes word so that a shell reads it back as it is.
func shellWord(word string) string {
	if plain, _ := regexp.MatchString(`^[\pL\pN_@%+:,./-]+$`, word); plain {
		return word
	}
	if !drivesTerminal(word) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	quoted := []byte("$'")
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			quoted = append(quoted, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}

// shellPath quotes a path so that neither a shell nor a flag parser misreads it.
func shellPath(path string) string {
	if strings.HasPrefix(path, "-") && path != standard {
		path = "./" + path
	}
	return shellWord(path)
}

// textWidth is the number of terminal cells that text takes.
func textWidth(text string) int {
	cells := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}

func truncate(text string, cells int) string {
	for i, r := range text {
		if cells -= textWidth(string(r)); cells < 0 {
			return text[:i]
		}
	}
	return text
}

// wrap breaks text at spaces into lines of at most cells, but never inside a word.
func wrap(text string, cells int) []string {
	var lines []string
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && textWidth(lines[last])+1+textWidth(word) <= cells {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
