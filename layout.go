package mostnet

import (
	"slices"
	"strconv"

	"github.com/mostnet/mostnet/table"
)

// TableOptions returns o with what the model knows of its files. A model that was
// trained with no header then takes files with none, with or without the targets.
func (m *Model) TableOptions(o table.Options) table.Options {
	var all, withoutTargets []string
	for i, column := range m.Summary().Columns {
		if column.Name != "column"+strconv.Itoa(i+1) {
			return o
		}
		if all = append(all, column.Name); column.Role != "target" {
			withoutTargets = append(withoutTargets, column.Name)
		}
	}
	o.Layouts = append(slices.Clip(o.Layouts), all, withoutTargets)
	return o
}
