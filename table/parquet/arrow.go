package parquet

import (
	"bytes"
	"encoding/base64"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// Where Arrow's Message.fbs and Schema.fbs put what is read here.
const (
	messageHeader = 8
	schemaFields  = 6
	fieldTypeKind = 8
	fieldType     = 10
	fieldChildren = 14
	durationUnit  = 4

	durationKind = 18
	millisecond  = 1 // the unit, if none is stored
)

var arrowTicks = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// readArrow finds the durations in the schema that Arrow's writers attach. Like
// the library's own readers, it panics on damage.
func (h *hints) readArrow(encoded string, root *parquet.Column) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	const lengthSize = 4
	data = bytes.TrimPrefix(data, []byte("\xff\xff\xff\xff"))[lengthSize:]
	message := flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
	h.readArrowFields(innerTable(message, messageHeader), schemaFields, root.Columns())
	return nil
}

// readArrowFields walks a list of fields beside the columns that store them.
func (h *hints) readArrowFields(parent flatbuffers.Table, slot flatbuffers.VOffsetT, columns []*parquet.Column) {
	list := flatbuffers.UOffsetT(parent.Offset(slot))
	if list == 0 || parent.VectorLen(list) != len(columns) {
		return
	}
	for i, c := range columns {
		at := parent.Vector(list) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
		field := flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(at)}
		if !c.Leaf() {
			h.readArrowFields(field, fieldChildren, c.Columns())
		} else if field.GetByteSlot(fieldTypeKind, 0) == durationKind {
			duration := innerTable(field, fieldType)
			h.ticks[nameOf(c)] = arrowTicks[duration.GetInt16Slot(durationUnit, millisecond)]
		}
	}
}

func innerTable(outer flatbuffers.Table, slot flatbuffers.VOffsetT) (inner flatbuffers.Table) {
	outer.Union(&inner, flatbuffers.UOffsetT(outer.Offset(slot)))
	return inner
}
