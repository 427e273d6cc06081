package table

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/mostnet/mostnet/internal/structs"
)

// FromStructs makes a table with a row for each struct, or pointer to one, and a
// column for each exported field. The tag `mostnet:"name"` names a column, and
// `mostnet:"-"` leaves a field out. An embedded struct's fields count as the
// outer one's, and another struct's are named Outer.Inner.
//
// A field may be a number, a bool, a string, a [time.Time], a [time.Duration]
// (in seconds), a pointer to one of these, or a null type of database/sql. Nil,
// null, NaN, "" and the zero time are blanks. Strings are read as a file's cells are.
func FromStructs[T any](name string, rows []T) (*Table, error) {
	row := reflect.TypeFor[T]()
	if row.Kind() == reflect.Pointer {
		row = row.Elem()
	}
	if row.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s: %v is not a struct", printable(name), row)
	}
	var columns []*Column
	all, cells := reflect.ValueOf(rows), make([]structs.Cell, len(rows))
	for _, field := range structs.Fields(row) {
		if field.Kind == structs.Unsupported {
			return nil, fmt.Errorf("%s: the field %s is a %v, which cannot be a cell; tag it `mostnet:\"-\"`", printable(name), field.Name, field.Type)
		}
		for i := range rows {
			one := reflect.Indirect(all.Index(i))
			if !one.IsValid() {
				return nil, fmt.Errorf("%s: row %d is nil", printable(name), i+1)
			}
			cells[i] = field.In(one)
		}
		columns = append(columns, fieldColumn(&field, cells))
	}
	return Assemble(name, Options{}, columns...)
}

func fieldColumn(field *structs.Field, cells []structs.Cell) *Column {
	switch {
	case field.Kind == structs.Text || field.Kind == structs.Time:
		return Texts(field.Name, mapCells(cells, structs.Cell.Text))
	case field.Kind == structs.Boolean || slices.ContainsFunc(cells, structs.Cell.IsLong):
		return Texts(field.Name, mapCells(cells, func(c structs.Cell) string { return string(c.AppendLabel(nil)) }))
	}
	return Numbers(field.Name, mapCells(cells, structs.Cell.Number))
}

func mapCells[V float64 | string](cells []structs.Cell, read func(structs.Cell) V) []V {
	values := make([]V, len(cells))
	for row, cell := range cells {
		values[row] = read(cell)
	}
	return values
}
