package encode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/table"
)

// A RemarkKind is what is unusual about a cell.
type RemarkKind string

// The kinds of remark, as notes spell them.
const (
	Missing    RemarkKind = "missing"      // blank, or a marker in a numeric or date column
	Unseen     RemarkKind = "unseen"       // a label that training never met
	OutOfRange RemarkKind = "out of range" // a number outside the training range; never a date
)

// A Remark points at a cell that was encoded, but deserves a mention.
type Remark struct {
	Row, Feature int
	Kind         RemarkKind
	Text         string  // an Unseen label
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
		least, most := f.Number.Min, f.Number.Max
		for row, x := range c.numbers {
			switch {
			case x >= least && x <= most:
			case absent(x):
				remarks = append(remarks, Remark{Row: row, Feature: i, Kind: Missing})
			case f.Role == Numeric:
				remarks = append(remarks, Remark{Row: row, Feature: i, Kind: OutOfRange, Value: x})
			}
		}
	}
	slices.SortFunc(remarks, func(a, b Remark) int { return cmp.Or(a.Row-b.Row, a.Feature-b.Feature) })
	return remarks
}

// Note writes one row's remarks, as in "temp: missing; site: unseen; hours: out of range".
func (t Transform) Note(remarks []Remark) string {
	parts := make([]string, len(remarks))
	for i, remark := range remarks {
		parts[i] = t[remark.Feature].Column + ": " + string(remark.Kind)
	}
	return strings.Join(parts, "; ")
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
// only once a number passes it by a fifth of its width.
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
			warnings = append(warnings, fmt.Sprintf("column %s is %s in %s, first on line %d", column, what, rows, entry.line))
		case Unseen:
			warnings = append(warnings, fmt.Sprintf("column %s has values not seen in training (such as %s) in %s, first on line %d",
				column, listFew(entry.labels), rows, entry.line))
		case OutOfRange:
			if entry.excess > f.Number.Max/5-f.Number.Min/5 {
				warnings = append(warnings, fmt.Sprintf("column %s is outside its training range, %s to %s, in %s; the farthest is %s, on line %d",
					column, number(f.Number.Min), number(f.Number.Max), rows, number(entry.farthest), entry.line))
			}
		}
	}
	return warnings
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 15, 64) }
