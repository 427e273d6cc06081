package encode

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mostnet/mostnet/table"
)

// A RemarkKind is what is unusual about a cell.
type RemarkKind string

// The kinds of remark, as notes spell them.
const (
	Missing    RemarkKind = "missing"      // blank, or a marker in a numeric or date column
	Unseen     RemarkKind = "unseen"       // a label that training never met
	OutOfRange RemarkKind = "out of range" // a number, or a date with a trend, outside the training range
	Restated   RemarkKind = "restated"     // a column's unit was changed or is in doubt; for warnings, not notes
)

// A Remark points at a cell that was encoded, but deserves a mention.
type Remark struct {
	Row, Feature int
	Kind         RemarkKind
	Text         string  // an Unseen label, or how a column was Restated
	Value        float64 // an OutOfRange number
}

// Remarks lists the unusual cells by row, and within a row by feature.
func (s *Source) Remarks() []Remark {
	var remarks []Remark
	for i, c := range s.columns {
		for row, code := range c.codes {
			if code < 0 {
				remarks = append(remarks, Remark{Row: row, Feature: i, Kind: Missing})
			} else if c.slots[code+1] == unseen {
				remarks = append(remarks, Remark{Row: row, Feature: i, Kind: Unseen, Text: c.levels[code]})
			}
		}
		f := &s.features[i]
		if f.Number == nil {
			continue
		}
		if c.how != "" && len(c.numbers) > 0 {
			remarks = append(remarks, Remark{Feature: i, Kind: Restated, Text: c.how})
		}
		least, most := f.Number.Min, f.Number.Max
		for row, x := range c.numbers {
			switch {
			case x >= least && x <= most:
			case absent(x):
				remarks = append(remarks, Remark{Row: row, Feature: i, Kind: Missing})
			case f.notesRange():
				remarks = append(remarks, Remark{Row: row, Feature: i, Kind: OutOfRange, Value: x})
			}
		}
	}
	slices.SortFunc(remarks, func(a, b Remark) int { return cmp.Or(a.Row-b.Row, a.Feature-b.Feature) })
	return remarks
}

// Note writes one row's remarks, as in "temp: missing; site: unseen; hours: out of range".
func (t Transform) Note(remarks []Remark) string {
	parts := make([]string, 0, len(remarks))
	for _, remark := range remarks {
		f, note := t[remark.Feature], string(remark.Kind)
		if remark.Kind == OutOfRange {
			note = f.RangeNote(remark.Value > f.Number.Max)
		}
		if remark.Kind != Restated {
			parts = append(parts, f.Column+": "+note)
		}
	}
	return strings.Join(parts, "; ")
}

// notesRange is false for a date that gives only its cycles, which hold at any time.
func (f Feature) notesRange() bool { return f.Role != Date || !f.Number.NoValue }

// RangeNote is the note on a cell above the training range, or below it. It is empty if there is none.
func (f Feature) RangeNote(above bool) string {
	switch {
	case !f.notesRange():
		return ""
	case f.Role != Date:
		return string(OutOfRange)
	case above:
		return "after training ended on " + f.spell(f.Number.Max)
	}
	return "before training began on " + f.spell(f.Number.Min)
}

// spell writes a cell of a numeric or date column.
func (f Feature) spell(x float64) string {
	switch {
	case f.Role == Date:
		return table.TimeCell(time.Unix(int64(x), 0)).Text
	case f.Number.Unit == table.Clock && math.Abs(x) < 100*year:
		return table.ClockCell(time.Duration(x) * time.Second).Text
	}
	return number(x)
}

// A Tally gathers the remarks on a stream of rows into one warning for each
// column and kind, in memory that does not grow with the stream.
type Tally struct {
	transform Transform
	entries   map[tallyKey]*tallyEntry
}

type tallyKey struct {
	feature int
	kind    RemarkKind
}

type tallyEntry struct {
	rows, line int      // the line is the first, or that of the farthest number
	labels     []string // the first few unseen ones
	how        string   // a column was restated
	farthest   float64
	excess     float64 // how far that is out of range
}

// NewTally starts an empty tally.
func NewTally(t Transform) *Tally {
	return &Tally{transform: t, entries: map[tallyKey]*tallyEntry{}}
}

// Add counts the remarks that Encoder.Table made on a chunk.
func (t *Tally) Add(chunk *table.Table, remarks []Remark) {
	const mostLabels = 5
	for _, remark := range remarks {
		key := tallyKey{remark.Feature, remark.Kind}
		entry := t.entries[key]
		if entry == nil {
			entry = &tallyEntry{line: chunk.Line(remark.Row)}
			t.entries[key] = entry
		}
		entry.rows++
		if remark.Kind == Restated {
			entry.how = remark.Text
		}
		if remark.Kind == Unseen && len(entry.labels) < mostLabels && !slices.Contains(entry.labels, table.Quote(remark.Text)) {
			entry.labels = append(entry.labels, table.Quote(remark.Text))
		}
		if remark.Kind == OutOfRange {
			n := t.transform[remark.Feature].Number
			if excess := max(n.Min-remark.Value, remark.Value-n.Max); excess > entry.excess {
				entry.excess, entry.farthest, entry.line = excess, remark.Value, chunk.Line(remark.Row)
			}
		}
	}
}

// Warnings describes what was counted, in column order. New rows from the same
// source often pass the training range by a little, so a column is warned of
// only once a number passes it by a fifth of its width, or at all where
// the model holds its input at the edge.
func (t *Tally) Warnings() []string {
	var warnings []string
	for _, key := range slices.SortedFunc(maps.Keys(t.entries), func(a, b tallyKey) int {
		return cmp.Or(a.feature-b.feature, cmp.Compare(a.kind, b.kind))
	}) {
		f, entry := t.transform[key.feature], t.entries[key]
		column, rows := table.Quote(f.Column), count(entry.rows, "row")
		switch key.kind {
		case Missing:
			what := "missing"
			if f.Number != nil && f.Number.Lenient {
				what = "missing or unreadable"
			}
			warnings = append(warnings, fmt.Sprintf("Column %s is %s in %s, first on line %d.", column, what, rows, entry.line))
		case Unseen:
			warnings = append(warnings, fmt.Sprintf("Column %s has values not seen in training (such as %s) in %s, first on line %d.",
				column, listFew(entry.labels), rows, entry.line))
		case Restated:
			warnings = append(warnings, "Column "+column+" "+entry.how+".")
		case OutOfRange:
			n, farthest := f.Number, entry.farthest
			if isHeld := !n.NoValue && n.Low == n.Min && n.High == n.Max; isHeld {
				warnings = append(warnings, fmt.Sprintf("Column %s is outside its training range, %s to %s, in %s, which are answered as if it "+
					"were at the nearer end; the farthest is %s, on line %d.", column, f.spell(n.Min), f.spell(n.Max), rows, f.spell(farthest), entry.line))
			} else if f.Role == Date || entry.excess > n.Max/5-n.Min/5 {
				warnings = append(warnings, fmt.Sprintf("Column %s is outside its training range, %s to %s, in %s; the farthest is %s, on line %d.",
					column, f.spell(n.Min), f.spell(n.Max), rows, f.spell(farthest), entry.line))
			}
		}
	}
	return warnings
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 15, 64) }
