package export

import (
	"regexp"
	"strconv"
)

// validName is what can begin an identifier in every format. Its length leaves
// room for a suffix in the 63 characters that C99 tells apart.
var validName = regexp.MustCompile(`^[A-Za-z]\w{0,39}$`)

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
		for _, b := range t.Bounds {
			b.Field = inAnswer.claim(spell(t.Field+" "+b.Side, ""))
		}
	}
}
