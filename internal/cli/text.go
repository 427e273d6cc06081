package cli

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// drivesTerminal reports whether r moves the cursor, starts an escape sequence
// or reorders the text around it.
func drivesTerminal(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// visible spells out, as Go escapes, whatever in text would drive a terminal or is not UTF-8.
func visible(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, drivesTerminal) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if drivesTerminal(r) || r == utf8.RuneError {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		safe.WriteString(piece)
		text = text[size:]
	}
	return safe.String()
}

// shellWord quotes word so that a shell reads it back as it is.
func shellWord(word string) string {
	if plain, _ := regexp.MatchString(`^[\pL\pN_@%+:,./-]+$`, word); plain {
		return word
	}
	if visible(word) == word {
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
