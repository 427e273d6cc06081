package parquet

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/mostnet/mostnet/table"
)

// cellsPerGroup bounds the memory that a writer holds.
var cellsPerGroup = 4 << 20

// A writer holds tables until they fill a row group. The first group settles the types.
type writer struct {
	out   io.Writer
	file  *parquet.GenericWriter[any] // nil until then
	names []string
	kinds []parquet.Kind
	held  []*table.Table
	cells int // in held
	err   error
}

// NewWriter writes a Parquet file, which is complete once it is closed. A column
// made from Go values keeps their type. One that was read from a file is stored as
// integers or numbers if all its cells in the first row group are, and otherwise as text.
func NewWriter(w io.Writer) table.Writer { return &writer{out: w} }

func (w *writer) Write(t *table.Table) error {
	if w.names == nil {
		w.names = t.Names()
	} else if !slices.Equal(w.names, t.Names()) {
		return table.ErrOtherColumns
	}
	w.held, w.cells = append(w.held, t), w.cells+t.Rows()*len(t.Columns)
	if w.err == nil && w.cells >= cellsPerGroup {
		w.err = w.writeGroup()
	}
	return w.err
}

func (w *writer) Close() error {
	if w.err == nil {
		w.err = w.writeGroup()
	}
	if w.err == nil {
		w.err = w.file.Close()
	}
	return w.err
}

// An orderedGroup keeps its columns in the table's order, where a parquet.Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (w *writer) start() {
	root := orderedGroup{Group: parquet.Group{}}
	for i, name := range w.names {
		kind := w.kindOf(i)
		node := map[parquet.Kind]parquet.Node{
			parquet.Int64: parquet.Int(64), parquet.Float: parquet.Leaf(parquet.FloatType),
			parquet.Double: parquet.Leaf(parquet.DoubleType), parquet.ByteArray: parquet.String(),
		}[kind]
		root.Group[name] = parquet.Optional(parquet.Encoded(node, &parquet.Plain))
		root.fields = append(root.fields, parquet.Group{name: root.Group[name]}.Fields()...)
		w.kinds = append(w.kinds, kind)
	}
	w.file = parquet.NewGenericWriter[any](w.out, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1))
}

// kindOf is the narrowest type that holds a column's cells so far without loss.
func (w *writer) kindOf(column int) parquet.Kind {
	first := w.held[0].Columns[column]
	candidates := map[table.Type][]parquet.Kind{
		table.Untyped: {parquet.Int64, parquet.Double}, table.Float64: {parquet.Double}, table.Float32: {parquet.Float},
	}[first.Type()]
	for _, kind := range candidates {
		filled, fits := first.Type() != table.Untyped, true
		for _, t := range w.held {
			for row := 0; fits && row < t.Rows(); row++ {
				var value parquet.Value
				value, fits = valueAt(t.Columns[column], row, kind)
				filled = filled || !value.IsNull()
			}
		}
		if fits && filled {
			return kind
		}
	}
	return parquet.ByteArray
}

// valueAt reports whether a cell can be stored as that kind of value. A blank is null.
func valueAt(c *table.Column, row int, kind parquet.Kind) (_ parquet.Value, fits bool) {
	if kind == parquet.Double || kind == parquet.Float {
		if number, ok := c.Number(row); ok && kind == parquet.Float {
			return parquet.FloatValue(float32(number)), true
		} else if ok {
			return parquet.DoubleValue(number), true
		}
	}
	switch text := c.Text(row); {
	case text == "" && c.Type() != table.String:
		return parquet.NullValue(), true
	case kind == parquet.ByteArray:
		return parquet.ByteArrayValue([]byte(text)), true
	case kind == parquet.Int64:
		number, err := strconv.ParseInt(text, 10, 64)
		return parquet.Int64Value(number), err == nil && strconv.FormatInt(number, 10) == text
	case kind == parquet.Double && (text == "inf" || text == "-inf"):
		number, _ := strconv.ParseFloat(text, 64)
		return parquet.DoubleValue(number), true
	}
	return parquet.Value{}, false
}

func (w *writer) writeGroup() error {
	if len(w.names) == 0 {
		return errors.New("a Parquet file needs at least one column")
	}
	if w.file == nil {
		w.start()
	}
	const valuesAtOnce = 4096
	values := make([]parquet.Value, 0, valuesAtOnce)
	for i, out := range w.file.ColumnWriters() {
		for _, t := range w.held {
			for row := range t.Rows() {
				value, fits := valueAt(t.Columns[i], row, w.kinds[i])
				if !fits {
					return t.Columns[i].ErrorAt(row, "does not fit the type that earlier rows gave this Parquet column; write CSV or JSON Lines instead")
				}
				definition := 1
				if value.IsNull() {
					definition = 0
				}
				if values = append(values, value.Level(0, definition, i)); len(values) == valuesAtOnce || row == t.Rows()-1 {
					if _, err := out.WriteRowValues(values); err != nil {
						return err
					}
					values = values[:0]
				}
			}
		}
	}
	w.held, w.cells = nil, 0
	return w.file.Flush()
}
