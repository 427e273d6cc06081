package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/mostnet/mostnet/table"
)

var options = table.Options{Formats: []table.Format{Format}}

func readBytes(data []byte) (*table.Table, error) {
	r, err := table.NewReader(bytes.NewReader(data), "data", options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.ReadAll()
}

func mustReadFile(t *testing.T, name string) *table.Table {
	t.Helper()
	read, err := table.ReadFile("testdata/"+name, options)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestPyarrowFilesReadAsTheirCSV(t *testing.T) {
	want := mustReadFile(t, "types.csv")
	for _, name := range []string{"types.parquet", "types-old.parquet"} {
		if got := mustReadFile(t, name); got.Hash() != want.Hash() {
			for row := range got.Rows() {
				t.Errorf("%s:\n got %s\nwant %s", name, table.AppendJSONRow(nil, got, row), table.AppendJSONRow(nil, want, row))
			}
			t.Errorf("%s differs from its CSV", name)
		}
	}
}

func TestStructsAreFlattenedAndListsSkipped(t *testing.T) {
	read := mustReadFile(t, "nested.parquet")
	got := fmt.Sprintf("%s %s %s", table.AppendJSONRow(nil, read, 0), table.AppendJSONRow(nil, read, 1), read.Notes)
	const want = `{"place.x":1,"place.y":2.5,"half":-1.5} {"place.x":null,"place.y":null,"half":0.25} [Skipped column "tags", which holds lists.]`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestManyPagesAndGroupsFromAStream(t *testing.T) {
	type row struct {
		Size  float64
		Label string
	}
	random := rand.New(rand.NewPCG(1, 2))
	var rows []row
	var sizes []float64
	var labels []string
	for i := range 40_000 {
		sizes, labels = append(sizes, random.NormFloat64()), append(labels, fmt.Sprint("L", random.IntN(500)))
		rows = append(rows, row{sizes[i], labels[i]})
	}
	var data bytes.Buffer
	if err := parquet.Write(&data, rows, parquet.MaxRowsPerRowGroup(15_000), parquet.PageBufferSize(4096)); err != nil {
		t.Fatal(err)
	}
	got, err := readBytes(data.Bytes())
	want, _ := table.New("", table.Numbers("Size", sizes), table.Texts("Label", labels))
	if err != nil || got.Hash() != want.Hash() || got.Line(39_999) != 40_000 {
		t.Errorf("the table did not read back: %v", err)
	}
}

func TestDamageGivesAnErrorNotAPanic(t *testing.T) {
	whole, err := os.ReadFile("testdata/types.parquet")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := readBytes(whole[:len(whole)/2]); err == nil {
		t.Error("half a file was accepted")
	}
	random, refused := rand.New(rand.NewPCG(3, 4)), 0
	for range 300 {
		data := slices.Clone(whole)
		data[5+random.IntN(len(data)-13)] ^= 1 << random.IntN(8)
		if _, err := readBytes(data); err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func asCSV(t *testing.T, read *table.Table) string {
	t.Helper()
	var out bytes.Buffer
	if err := table.NewCSVWriter(&out).Write(read); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestDurationsAreSecondsInEveryUnit(t *testing.T) {
	const want = "s,ms,us,ns,trip.stops,trip.wait\n90,90,90,90,2,1.118\n-34560000,-34560000,-34560000,-34560000,,\n,,,,,\n"
	if got := asCSV(t, mustReadFile(t, "durations.parquet")); got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAnUnnamedIndexIsSkipped(t *testing.T) {
	read := mustReadFile(t, "index.parquet")
	const want = "x,shop\n1,a\n2,b\n" + `[Skipped column "__index_level_0__", an unnamed pandas index; to keep it, name it before saving.]`
	if got := fmt.Sprint(asCSV(t, read), read.Notes); got != want {
		t.Errorf("got %q", got)
	}
}

func TestPandasMetadataWithoutArrows(t *testing.T) {
	type row struct {
		Index int64 `parquet:"index"`
		Level int64 `parquet:"__index_level_1__"`
		Wait  int64 `parquet:"wait"`
		Timed int64 `parquet:"timed,time(microsecond)"`
	}
	const metadata = `{"index_columns": ["index"], "columns": [{"name": null, "field_name": "index"},
		{"name": "wait", "field_name": "wait", "numpy_type": "timedelta64[ms]"},
		{"name": "timed", "field_name": "timed", "numpy_type": "timedelta64[ns]"}]}`
	var data bytes.Buffer
	if err := parquet.Write(&data, []row{{7, 8, 1500, 2e6}}, parquet.KeyValueMetadata("pandas", metadata)); err != nil {
		t.Fatal(err)
	}
	read, err := readBytes(data.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if got := asCSV(t, read); got != "wait,timed\n1.5,00:00:02\n" {
		t.Errorf("got %q", got)
	}
}
