package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/crossval"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/table"
)

// outOfFoldTable lists the answers that the estimate was made from, in the order of
// the table's rows. A row has a line for each fold that held it out, or one line of blanks.
func outOfFoldTable(m *model.Model, tableRows int, analysis *infer.Analysis, final *crossval.Final) (*table.Table, error) {
	type line struct{ row, fold, place int } // place is among the outcomes, or -1
	var lines []line
	heldOut := make([]bool, tableRows)
	for fold, part := range final.HeldOut {
		rows := part.Rows
		if analysis.Kept != nil {
			rows = resample.Gather(analysis.Kept, rows)
		}
		for _, row := range rows {
			heldOut[row], lines = true, append(lines, line{int(row), fold, len(lines)})
		}
	}
	for row := range heldOut {
		if !heldOut[row] {
			lines = append(lines, line{row: row, place: -1})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.row, b.row) })
	column := func(value func(l line) float64) []float64 {
		values := slices.Repeat([]float64{math.NaN()}, len(lines))
		for i, l := range lines {
			if l.place >= 0 {
				values[i] = value(l)
			}
		}
		return values
	}
	rowNumbers := make([]float64, len(lines))
	for i, l := range lines {
		rowNumbers[i] = float64(l.row + 1)
	}

	record := m.Record()
	columns := []*table.Column{
		table.Numbers(record.Claim("row"), rowNumbers), table.Numbers(record.Claim("fold"), column(func(l line) float64 { return float64(l.fold + 1) })),
	}
	rows, outcomes := heldOutcomes(final, analysis)
	truths := analysis.Truths()
	for head, o := range outcomes {
		columns = append(columns,
			answerColumn(record.Claim(o.Target+"_actual"), o.Classes, column(func(l line) float64 { return truths[head][rows[l.place]] })),
			answerColumn(record.Answers[head], o.Classes, column(func(l line) float64 { return o.Answers[l.place] })))
		for class, name := range record.Probabilities[head] {
			columns = append(columns, table.KeepFloat32s(name, column(func(l line) float64 { return float64(o.Probabilities[l.place*len(o.Classes)+class]) })))
		}
	}
	return table.New("out of fold", columns...)
}

// answerColumn holds numbers, or the classes that they stand for. NaN is blank.
func answerColumn(name string, classes []string, values []float64) *table.Column {
	if classes == nil {
		return table.Numbers(name, values)
	}
	labels := make([]string, len(values))
	for i, class := range values {
		if !math.IsNaN(class) {
			labels[i] = classes[int(class)]
		}
	}
	return table.Texts(name, labels)
}
