package table

import "math"

// A Kind is what a column's cells are, blanks and missing-value markers aside.
type Kind uint8

// The kinds.
const (
	Empty  Kind = iota // nothing but blanks and markers
	Number             // every other cell is a number
	Date               // every other cell is a date
	Text               // anything else
)

func (k Kind) String() string { return [...]string{"empty", "number", "date", "text"}[k] }

// A Profile sums up a column's cells.
type Profile struct {
	Kind Kind

	// Each cell is in one of these counts.
	Blank, Marker, Number, Date, Other int

	// OddRow and OddText give the first cell that keeps the column from being all
	// numbers or, if dates are commoner, all dates. OddRow is -1 when there is none.
	OddRow  int
	OddText string

	Unit string // what stands beside the numbers, such as "%", "kg" or [Clock]; some may lack it

	LeadingZeros     bool // some whole number is written like 007
	Declared         bool // the file declares categories or text, even if spelt as numbers
	DayFirst         bool // dates such as 01/02/2024 are known to have the day first
	MonthFirst       bool // or the month
	AmbiguousNumbers bool // a cell such as 1.234 makes Numbers fail
	AmbiguousDates   bool // a cell such as 01/02/2024 makes Dates(Unknown) fail
}

// Profile sums up the column. It is worked out once.
func (c *Column) Profile() Profile {
	m := c.understood()
	p := m.profile
	p.Declared, p.Unit = c.declared, m.unit.String()
	p.DayFirst = m.order == way(DayFirst)
	p.MonthFirst = m.order == way(MonthFirst)
	p.AmbiguousNumbers = m.numberDoubt != nil
	p.AmbiguousDates = m.dateConflict != nil || m.dateDoubt != nil && m.order == undecided
	return p
}

// KindAt is the kind of one cell: Empty for a blank or a missing-value marker.
func (c *Column) KindAt(row int) Kind { return c.understood().kindAt(&c.cells, row) }

// HasUnit reports whether a cell is a number that is written with the column's unit.
func (c *Column) HasUnit(row int) bool {
	return c.styles[row] == textCell && c.understood().readings[c.codes[row]].unit != 0 && c.KindAt(row) == Number
}

// A meaning is what a column's cells say, and how the doubtful ones are to be read.
type meaning struct {
	verdict
	profile        Profile
	readings       []reading // one for each of the cells' texts
	inValues       int       // how many numbers the cells' values hold
	plainOpen      evidence  // from plain numbers alone: sawOpen for 1.234, sawDoubt for 1,234
	numbers, dates witness
}

// understood returns the column's meaning. A column that no reader has judged
// along with its neighbours is judged alone.
func (c *Column) understood() *meaning {
	c.once.Do(func() {
		if c.inherited != nil {
			c.meaning.survey(&c.cells, c.inherited.unit)
			c.meaning.verdict = *c.inherited
			return
		}
		c.meaning.survey(&c.cells, 0)
		var alone history
		alone.learn(c)
		c.meaning.verdict = alone.verdict(&judge{})
	})
	return &c.meaning
}

// survey reads every cell. Numbers must share one unit: the given one, or else the first met.
func (m *meaning) survey(c *cells, columnUnit unit) {
	m.unit = columnUnit
	m.readings = make([]reading, len(c.texts))
	for code, text := range c.texts {
		r := readText(trim(text))
		if m.unit == 0 {
			m.unit = r.unit
		}
		if r.unit != 0 && r.unit != m.unit {
			r.kind = Text
		}
		m.readings[code] = r
	}
	if m.unit == clockUnit && mixesClockForms(c.texts, m.readings) {
		for code, r := range m.readings {
			if r.unit == clockUnit {
				m.readings[code] = reading{kind: Text}
			}
		}
	}
	p := &m.profile
	for row, spelling := range c.styles {
		switch spelling {
		case blankCell:
			p.Blank++
		case textCell:
			r := m.readings[c.codes[row]]
			m.countText(r, row)
			if r.kind == Number && row < len(c.values) && r.evidence()&sawOpen == 0 {
				c.values[row] = r.value(undecided) // so that a few odd spellings do not make Numbers copy
				m.inValues++
			}
		default:
			p.Number++
			m.inValues++
			if seen := plainEvidence(c.values[row], spelling); m.numbers.evidence&seen != seen || seen&sawOpen != 0 {
				m.countPlain(seen, row)
			}
		}
	}
	m.classify(c)
}

func plainEvidence(value float64, spelling style) evidence {
	switch notation := spelling.notation(); {
	case notation != withPoint && notation != withComma:
		return 0
	case spelling.decimals() == 0:
		return sawBothAlike
	case spelling.mayBeThousands(value) && notation == withComma:
		return sawOpen | sawDoubt
	case spelling.mayBeThousands(value):
		return sawOpen
	case notation == withComma:
		return sawSecond
	}
	return sawFirst
}

func (m *meaning) countPlain(seen evidence, row int) {
	m.numbers.add(seen, row)
	if seen&sawDoubt != 0 {
		m.plainOpen |= sawDoubt
	} else {
		m.plainOpen |= seen & sawOpen
	}
}

func (m *meaning) countText(r reading, row int) {
	switch p := &m.profile; {
	case r.blank:
		p.Blank++
	case r.kind == Empty:
		p.Marker++
	case r.kind == Number:
		p.Number++
		p.LeadingZeros = p.LeadingZeros || r.leadingZero
		m.numbers.add(r.evidence(), row)
	case r.kind == Date:
		p.Date++
		m.dates.add(r.evidence(), row)
	default:
		p.Other++
	}
}

func (m *meaning) classify(c *cells) {
	p := &m.profile
	p.OddRow = -1
	commonest, count := Number, p.Number
	if p.Date > p.Number {
		commonest, count = Date, p.Date
	}
	switch filled := p.Number + p.Date + p.Other; filled {
	case 0:
		p.Kind = Empty
	case count:
		p.Kind = commonest
	default:
		p.Kind = Text
		for row := range c.styles {
			if kind := m.kindAt(c, row); kind != Empty && kind != commonest {
				p.OddRow, p.OddText = row, c.text(row)
				return
			}
		}
	}
}

func (m *meaning) kindAt(c *cells, row int) Kind {
	switch c.styles[row] {
	case blankCell:
		return Empty
	case textCell:
		return m.readings[c.codes[row]].kind
	}
	return Number
}

// A reading is what one text means. A number can be read with a decimal point or
// a decimal comma, and a date with the day or the month first; a way that the
// text rules out is NaN.
type reading struct {
	first, second float64
	kind          Kind
	unit          unit
	blank         bool
	leadingZero   bool
	doubtful      bool // if both ways are open, custom does not favour the first
}

// readText reads a text that has no padding.
func readText(text string) reading {
	if text == "" || isMarker(text) {
		return reading{first: math.NaN(), second: math.NaN(), blank: text == ""}
	}
	if r, ok := readNumber(text); ok {
		return r
	}
	if r, ok := readDate(text); ok {
		return r
	}
	if r, ok := readClock(text); ok {
		return r
	}
	return reading{kind: Text}
}

func (r reading) value(chosen way) float64 {
	if math.IsNaN(r.first) || chosen == secondWay && !math.IsNaN(r.second) {
		return r.second
	}
	return r.first
}

func (r reading) evidence() evidence {
	switch {
	case math.IsNaN(r.second):
		return sawFirst
	case math.IsNaN(r.first):
		return sawSecond
	case r.first == r.second:
		return sawBothAlike
	case r.doubtful:
		return sawOpen | sawDoubt
	}
	return sawOpen
}
