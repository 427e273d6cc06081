package export

import (
	"fmt"
	"strconv"
	"strings"
)

func isASCIILetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }

func isASCIIWord(r rune) bool { return isASCIILetter(r) || r >= '0' && r <= '9' }

// validateName accepts what can begin an identifier in every format.
func validateName(name string) error {
	const longest = 40 // leaves room for a suffix in the 63 characters that C99 tells apart
	isOther := func(r rune) bool { return !isASCIIWord(r) && r != '_' }
	if len(name) > longest || !isASCIILetter(rune(name[0])) || strings.ContainsFunc(name, isOther) {
		return fmt.Errorf("the name %q must start with a letter and have at most %d ASCII letters, digits and underscores", name, longest)
	}
	return nil
}

// A nameSet is the names that are taken in one scope.
type nameSet map[string]bool

// claim takes a name, numbering it if it is taken already.
func (s nameSet) claim(wanted string) string {
	name := wanted
	for n := 2; s[name]; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	s[name] = true
	return name
}

// nameFields gives the columns and targets identifiers, which spell makes from
// a name and from a word to fall back on. No target gets a reserved one.
func (p *plan) nameFields(spell func(name, fallback string) string, reserved ...string) {
	inRow, inAnswer := nameSet{}, nameSet{}
	for _, c := range p.Columns {
		c.Field = inRow.claim(spell(c.Column, "column"))
	}
	for _, name := range reserved {
		inAnswer.claim(name)
	}
	for _, t := range p.Targets {
		t.Field = inAnswer.claim(spell(t.Name, "target"))
	}
	for _, t := range p.Targets {
		t.ProbabilitiesField = inAnswer.claim(spell(t.Field+" probabilities", ""))
	}
}
