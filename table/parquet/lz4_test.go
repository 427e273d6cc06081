package parquet

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestADamagedLZ4PageIsRefused(t *testing.T) {
	type row struct {
		Remark string `parquet:"remark,optional"`
	}
	rows := slices.Repeat([]row{{"a remark that repeats"}}, 200)
	for _, version := range []int{1, 2} {
		var file bytes.Buffer
		if err := parquet.Write(&file, rows, parquet.Compression(&parquet.Lz4Raw), parquet.DataPageVersion(version)); err != nil {
			t.Fatal(err)
		}
		data := file.Bytes()
		if read, err := readBytes(data); err != nil || strings.Count(asCSV(t, read), rows[0].Remark) != len(rows) {
			t.Fatalf("version %d, undamaged: %v", version, err)
		}
		// The page's own copy of the text follows those in its statistics. After it comes how far back the repeats begin.
		opened, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		chunk := opened.Metadata().RowGroups[0].Columns[0].MetaData
		page := data[chunk.DataPageOffset:][:chunk.TotalCompressedSize]
		copy(page[bytes.LastIndex(page, []byte(rows[0].Remark))+len(rows[0].Remark):], "\xff\xff\xff\xff\xff\xff")
		if _, err := readBytes(data); err == nil || !strings.Contains(err.Error(), "damaged or cut short: lz4") {
			t.Errorf("version %d: %v", version, err)
		}
	}
}
