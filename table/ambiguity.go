package table

import (
	"fmt"
	"sync"

	"github.com/mostnet/mostnet/internal/units"
	"github.com/mostnet/mostnet/internal/words"
)

// A DateOrder says whether 01/02/2024 is in February or in January.
type DateOrder uint8

// The date orders.
const (
	Unknown DateOrder = iota
	DayFirst
	MonthFirst
)

// A way is one of the two ways of reading an ambiguous cell.
type way uint8

const (
	undecided way = iota
	firstWay      // decimal point, or day first
	secondWay     // decimal comma, or month first
)

// evidence is the set of sorts of cell that have been seen.
type evidence uint8

const (
	sawFirst     evidence = 1 << iota // can only be read the first way: 1.5, 31/01/2024
	sawSecond                         // can only be read the second way: 1,5, 01/31/2024
	sawBothAlike                      // means the same either way: 15, 2024-01-31
	sawOpen                           // means two things: 1.234, 01.02.2024
	sawDoubt                          // is open, and custom does not favour the first way: 1,234, 01/02/2024
)

// shown is the one way that the evidence shows, if any.
func (e evidence) shown() way {
	switch e & (sawFirst | sawSecond) {
	case sawFirst:
		return firstWay
	case sawSecond:
		return secondWay
	}
	return undecided
}

// rulesOut reports whether some cell cannot be read that way.
func (e evidence) rulesOut(chosen way) bool {
	return chosen == firstWay && e&sawSecond != 0 || chosen == secondWay && e&sawFirst != 0
}

func (e evidence) conflicts() bool { return e&sawFirst != 0 && e&sawSecond != 0 }

// A witness gathers the evidence of one chunk of a column.
type witness struct {
	evidence
	openRow int // of the first open cell
}

func (w *witness) add(seen evidence, row int) {
	if w.evidence&sawOpen == 0 {
		w.openRow = row
	}
	w.evidence |= seen
}

// A verdict says how a column's ambiguous cells are read, or why they cannot be.
type verdict struct {
	mark, order way
	notation
	numberDoubt  *CellError
	dateDoubt    *CellError // some dates, here or in earlier chunks, were left to the caller's order
	dateConflict *CellError // no order that the caller could give would do

	// What reading by a Convention takes from the file.
	givenMark, givenOrder way // the user's options
	separator             byte
	marksSeen, ordersSeen evidence // in the column so far
}

// A question is the decimal mark or the date order of one column, followed over
// a whole file. A chunk is judged on all evidence so far. If later evidence
// changes an answer that was used, the column fails from then on, so chunks
// never quietly differ from a whole-file read.
type question struct {
	evidence
	open       *CellError // the first open cell
	used       way
	changed    bool
	unanswered bool // in some chunk
}

// answer weighs the column's own cells, then the user's option, then the other columns, then custom.
func (q *question) answer(option way, file evidence, custom way) way {
	chosen := custom
	switch {
	case q.shown() != undecided:
		chosen = q.shown()
	case option != undecided:
		chosen = option
	case q.conflicts():
		chosen = undecided
	case file.shown() != undecided:
		chosen = file.shown()
	}
	if q.open != nil {
		q.changed = q.changed || q.used != undecided && q.used != chosen
		q.unanswered = q.unanswered || chosen == undecided
		q.used = chosen
	}
	return chosen
}

// A history is what earlier chunks of a column have shown.
type history struct {
	mark, order question
	notation    notation

	numbers, dates, others int
}

func (h *history) learn(c *Column) {
	m := &c.meaning
	h.numbers, h.dates, h.others = h.numbers+m.profile.Number, h.dates+m.profile.Date, h.others+m.profile.Other
	h.notation = m.notation
	h.mark.evidence |= m.numbers.evidence
	h.order.evidence |= m.dates.evidence
	if h.mark.open == nil && m.numbers.evidence&sawOpen != 0 {
		h.mark.open = c.ErrorAt(m.numbers.openRow, string(openMark))
	}
	if h.order.open == nil && m.dates.evidence&sawOpen != 0 {
		h.order.open = c.ErrorAt(m.dates.openRow, string(openOrder))
	}
}

func (h *history) verdict(j *judge) verdict {
	customOrder := undecided
	if h.order.evidence&(sawOpen|sawDoubt) == sawOpen {
		customOrder = firstWay
	}
	v := verdict{
		notation:  h.notation,
		givenMark: j.mark, givenOrder: j.order, separator: j.separator,
		mark:  h.mark.answer(j.mark, j.numbers, j.customMark(h.mark.evidence)),
		order: h.order.answer(j.order, j.dates, customOrder),
	}
	if !j.unrelated {
		v.marksSeen, v.ordersSeen = h.mark.evidence, h.order.evidence
	}
	if v.mark == undecided || h.mark.changed {
		v.numberDoubt = h.mark.open
	}
	if h.order.changed || v.order == undecided && h.order.conflicts() {
		v.dateConflict = h.order.open
	}
	if h.order.unanswered {
		v.dateDoubt = h.order.open
	}
	return v
}

// A judge settles the ambiguous cells of one file, chunk after chunk.
type judge struct {
	mark, order    way      // the user's options
	separator      byte     // 0 unless the file is delimited text
	numbers, dates evidence // from all columns that are mostly of that kind
	unrelated      bool     // the rows need not share a convention
	columns        []history
	notes          []string
	noted          map[string]bool
}

// customMark is the decimal mark that goes without saying, when nothing shows one.
func (j *judge) customMark(column evidence) way {
	switch {
	case j.separator == ',':
		return firstWay
	case j.separator == ';', column&sawDoubt != 0:
		return undecided
	case j.separator != 0 && column&sawBothAlike != 0: // 987 beside 1.234 suggests thousands
		return undecided
	}
	return firstWay
}

// settle works out the meaning of the next chunk's columns.
func (j *judge) settle(columns []*Column) {
	j.columns = append(j.columns, make([]history, len(columns)-len(j.columns))...)
	j.numbers, j.dates = 0, 0
	j.survey(columns)
	for i, c := range columns {
		h := &j.columns[i]
		h.learn(c)
		if h.numbers > h.others {
			j.numbers |= h.mark.evidence
		}
		if h.dates > h.others {
			j.dates |= h.order.evidence
		}
	}
	for i, c := range columns {
		c.meaning.verdict = j.columns[i].verdict(j)
		j.describe(c)
	}
}

// survey reads the columns' cells, on other cores where there are enough to pay for it.
func (j *judge) survey(columns []*Column) {
	const manyRows, manyTexts = 1 << 16, 1 << 10
	var surveys sync.WaitGroup
	for i, c := range columns {
		survey := func() { c.once.Do(func() { c.meaning.survey(&c.cells, j.columns[i].notation) }) }
		if c.Len() >= manyRows || len(c.texts) >= manyTexts {
			surveys.Go(survey)
		} else {
			survey()
		}
	}
	surveys.Wait()
}

func (j *judge) describe(c *Column) {
	m := &c.meaning
	if m.profile.Kind == Number {
		if m.mark == secondWay && m.numbers.evidence&(sawSecond|sawOpen) != 0 {
			j.note("Numbers were read with a decimal comma.")
		}
		if m.mark == firstWay && m.numbers.evidence&sawDoubt != 0 {
			j.note("Commas in numbers such as 1,234 were read as thousands separators; table.Options.Decimal , changes that.")
		}
		switch name := words.Quote(c.Name); {
		case m.unit == Clock:
			j.note(fmt.Sprintf("Times in column %s were read as seconds, so 01:30 is 5400.", name))
		case m.unit == units.Lap:
			j.note(fmt.Sprintf("Times in column %s were read as seconds, so 59:30 is 3570 and 1:02:10 is 3730.", name))
		case m.profile.Converted != "":
			j.note(fmt.Sprintf("Column %s was read as numbers, converting %s to %s.", name, words.Quote(m.profile.Converted), words.Quote(m.unit)))
		case m.unit != "":
			j.note(fmt.Sprintf("Column %s was read as numbers, without the %s.", name, words.Quote(m.unit)))
		case m.magnitudes:
			j.note(fmt.Sprintf("Column %s was read as numbers, so 1.5K is 1500.", name))
		}
	}
	if m.profile.Kind == Date && m.order != undecided && m.dates.evidence&sawOpen != 0 {
		leading := [...]string{firstWay: "day", secondWay: "month"}[m.order]
		j.note(fmt.Sprintf("Dates in column %s were read with the %s first.", words.Quote(c.Name), leading))
	}
}

func (j *judge) note(sentence string) {
	if j.noted == nil {
		j.noted = map[string]bool{}
	}
	if !j.noted[sentence] {
		j.noted[sentence] = true
		j.notes = append(j.notes, sentence)
	}
}
