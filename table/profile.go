package table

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

	// OddText is the first cell, if any, that keeps the column from being all
	// numbers or, if dates are commoner, all dates.
	OddText string

	Unit      string // what stands beside the numbers, such as "%", "kg" or [Clock]; some may lack it
	Converted string // another unit, if any, from which some numbers are converted to Unit

	Zoned   int  // dates whose time names its zone
	Offsets bool // some of those are not in UTC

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
	p.Declared, p.Unit = c.declared, m.unit
	p.DayFirst = m.order == way(DayFirst)
	p.MonthFirst = m.order == way(MonthFirst)
	p.AmbiguousNumbers = m.numberDoubt != nil
	p.AmbiguousDates = m.dateConflict != nil || m.dateDoubt != nil && m.order == undecided
	return p
}

// KindAt is the kind of one cell: Empty for a blank or a missing-value marker.
func (c *Column) KindAt(row int) Kind { return c.understood().kindAt(&c.cells, row) }
