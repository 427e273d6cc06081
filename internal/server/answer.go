package server

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/table"
)

var withEveryField = mostnet.PredictOptions{Probabilities: true, Notes: true}

// answer turns a request's body into the reply's. In a file, the rest of its column decides
// how an ambiguous cell is read. A request's rows may be unrelated,
// so here each such cell is read by itself.
func (m *servedModel) answer(body []byte) ([]byte, error) {
	rows, err := table.ParseJSON("the request", body)
	if err != nil {
		return nil, err
	}
	if rows.Rows() > maxRows {
		return nil, errTooManyRows
	}
	columns, independent := make([]*table.Column, len(m.inputs)), true
	for i, input := range m.inputs {
		if columns[i], err = rows.Column(input.Name); err != nil {
			return nil, err
		}
		independent = independent && cellsStandAlone(input, columns[i])
	}

	var answers *table.Table
	if independent {
		if answers, err = m.Predict(rows, withEveryField); err != nil {
			return nil, err
		}
	}
	reply := append(make([]byte, 0, 256), '[')
	for row := range rows.Rows() {
		if !independent {
			if answers, err = m.predictAlone(columns, row); err != nil {
				return nil, err
			}
			row = 0
		}
		reply = append(table.AppendJSONRow(reply, answers, row), ',')
	}
	return append(bytes.TrimSuffix(reply, []byte(",")), "]\n"...), nil
}

// cellsStandAlone reports whether no cell's reading can depend on another's.
func cellsStandAlone(input mostnet.Input, column *table.Column) bool {
	switch {
	case feature.Role(input.Role) == feature.Categorical, feature.Role(input.Role) == feature.Text:
		return true
	case feature.Role(input.Role) == feature.Date:
		p := column.Profile()
		return !p.DayFirst && !p.MonthFirst && !p.AmbiguousDates
	}
	for row := range column.Len() {
		if _, isNumber := column.Number(row); !isNumber && column.KindAt(row) != table.Empty {
			return false
		}
	}
	return true
}

// predictAlone answers one row of the inputs' columns, from copies of its cells.
func (m *servedModel) predictAlone(columns []*table.Column, row int) (*table.Table, error) {
	cells := make([]*table.Column, len(columns))
	for i, column := range columns {
		cells[i] = table.Texts(m.inputs[i].Name, []string{column.Text(row)})
	}
	alone, err := table.New("the request", cells...)
	if err != nil {
		return nil, err
	}
	answers, err := m.Predict(alone, withEveryField)
	refusal, ok := errors.AsType[*table.CellError](err)
	if !ok {
		return answers, err
	}
	// A client cannot pass the flags that resolve an ambiguous file.
	if i := slices.Index(alone.Names(), refusal.Column); i >= 0 {
		switch p, role := cells[i].Profile(), feature.Role(m.inputs[i].Role); {
		case p.AmbiguousNumbers && role == feature.Numeric:
			return nil, columns[i].ErrorAt(row, "could have a decimal mark or a thousands separator; send a JSON number")
		case p.AmbiguousDates && role == feature.Date:
			return nil, columns[i].ErrorAt(row, "could have the day or the month first; write it like 2024-01-31")
		}
	}
	refusal.Line = row + 1
	return nil, refusal
}
