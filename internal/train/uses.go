package train

import (
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
)

// recordUses says how the model reads each input column. Those that the search dropped rank last in importance.
func recordUses(m *model.Model) {
	features := make(map[string]feature.Feature, len(m.Transform))
	for _, f := range m.Transform {
		features[f.Column] = f
	}
	m.Summary.Columns = slices.Clone(m.Summary.Columns)
	for i := range m.Summary.Columns {
		column := &m.Summary.Columns[i]
		if !column.Role.MakesInputs() {
			continue
		}
		f, kept := features[column.Name]
		switch {
		case !kept:
			column.Use = feature.Dropped
			m.Diagnostics.Importance = append(m.Diagnostics.Importance, model.Importance{Column: column.Name})
		case f.Words != nil:
			column.Use = feature.AsWords
		case f.Category != nil:
			column.Use = feature.AsCodes
		case f.Number.Curve != nil:
			column.Use = feature.Curved
		default:
			column.Use = feature.Straight
		}
	}
}
