package xlsx

import (
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// content is what a cell or a shared string holds.
type content struct {
	text                 []byte
	hasValue, hasFormula bool
}

// read gathers the value, or the runs of text, up to the end of an element.
func (c *content) read(decoder *xml.Decoder, element string) error {
	*c = content{text: c.text[:0]}
	inText, inPhonetics := false, false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "is": // an inline string, which some writers repeat as a value
				c.text = c.text[:0]
			case "v", "t":
				inText, c.hasValue = !inPhonetics, true
			case "f":
				c.hasFormula = true
			case "rPh":
				inPhonetics = true
			}
		case xml.CharData:
			if inText {
				c.text = append(c.text, token...)
			}
		case xml.EndElement:
			if token.Name.Local == element {
				return nil
			}
			inText, inPhonetics = false, inPhonetics && token.Name.Local != "rPh"
		}
	}
}

var escapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

// unescape undoes [escape]. Escapes are UTF-16, so neighbours may make one character.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
