package objective

import (
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/table"
)

// Read gives the target's truth in labelled rows, as [feature.TargetColumn.Truth] does.
func (t *Target) Read(labelled *table.Table) ([]float64, error) {
	column := feature.TargetColumn{Name: t.Name, Unit: t.Unit, Classes: t.Classes, Center: t.Center, Scale: t.Scale, MissingCodes: t.MissingCodes}
	return column.Truth(labelled)
}
