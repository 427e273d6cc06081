package infer

import (
	"slices"
	"strings"
	"unicode"
)

// Some things cannot be told from cells alone: a birth date from an order date,
// or a customer number from a price. A column's name is then one piece of
// evidence, and no rule acts on a name unless the cells agree.
var (
	identifierWords = strings.Fields("id ids uuid guid key pk idx index rowid rownum row serial ref identifier unnamed")
	numberingWords  = strings.Fields("no nr num number code #")
	individualWords = strings.Fields("customer cust client user member patient subject participant person employee " +
		"student account acct household animal device machine unit specimen session ticket invoice order " +
		"transaction policy record case sample batch lot")
	categoryWords  = strings.Fields("district region area state county city country category type class kind brand department")
	postalWords    = strings.Fields("zip zipcode postcode postal plz")
	calendarWords  = strings.Fields("date day week month quarter year period timestamp datetime epoch")
	traitDateWords = strings.Fields("last latest previous first since expiry expires expiration signup joined registered hired")
	clockWords     = strings.Fields("t time elapsed uptime")
	birthWords     = strings.Fields("birth birthday birthdate born dob geburtsdatum geburtstag geboortedatum " +
		"naissance nacimiento nascimento nascita")
)

// A name is a column's name as lower-case words: "CustomerID_2" is customer, id.
type name []string

func splitName(text string) name {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || r == '#' {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) || r == '#' {
			spaced.WriteRune(unicode.ToLower(r))
		} else {
			spaced.WriteByte(' ')
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

func (n name) has(words []string) bool {
	return slices.ContainsFunc(n, func(word string) bool { return slices.Contains(words, word) })
}

func (n name) endsIn(words []string) bool { return len(n) > 0 && n[len(n)-1:].has(words) }

// individual reports names such as patient, customer_no and userid.
func (n name) individual() bool {
	if len(n) == 2 && (n.endsIn(numberingWords) || n.endsIn(identifierWords) || n[1] == "name") {
		n = n[:1]
	}
	return len(n) == 1 && slices.Contains(individualWords, strings.TrimSuffix(n[0], "id"))
}

// identifier reports names that say so outright, such as id, store_id and userid.
// "index" is not enough here: a heat index repeats too.
func (n name) identifier() bool {
	keys := []string{"id", "uuid", "guid", "key", "identifier", "serial"}
	return n.endsIn(keys) || len(n) > 1 && n[0] == "id" || n.individual() && strings.HasSuffix(n[0], "id")
}

// numbering reports names that suit a column in which every value is different.
func (n name) numbering() bool {
	return n.identifier() || n.individual() || n.endsIn(numberingWords) || len(n) == 1 && n.has(identifierWords)
}

// calendar reports names such as week, fiscal_year and day_no, but not rain_per_day.
func (n name) calendar() bool {
	if n.endsIn(numberingWords) || n.endsIn(identifierWords) {
		n = n[:len(n)-1]
	}
	return len(n) <= 2 && n.endsIn(calendarWords) && n[0] != "per"
}

// postal reports names such as zip and postal_code, but not zip_income.
func (n name) postal() bool {
	return n.endsIn(postalWords) || n.has(postalWords) && n.endsIn(numberingWords)
}
