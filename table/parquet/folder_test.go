package parquet

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/mostnet/mostnet/table"
)

func written(t testing.TB, tables ...*table.Table) []byte {
	t.Helper()
	var data bytes.Buffer
	w := NewWriter(&data)
	for _, rows := range tables {
		if err := w.Write(rows); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func fromCSV(t testing.TB, text string) *table.Table {
	t.Helper()
	r, err := table.NewReader(strings.NewReader(text), "csv", table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	read, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func save(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestAFolderOfParts(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"set/month=10/city=New%20York/part-0.parquet":          "y,x\noops,5\n",
		"set/month=2/city=__HIVE_DEFAULT_PARTITION__/000000_0": "x,y,z\n1,2,a\n3,4,b\n",
		"set/month=2/city=Empty/part-0.parquet":                "x,y\n",
		"set/_temporary/0/part-0.parquet":                      "x,y\n9,9\n",
	} {
		save(t, path, written(t, fromCSV(t, text)))
	}
	save(t, "set/_SUCCESS", nil)
	save(t, "set/README.md", []byte("About"))
	read, err := table.ReadFile("set", options)
	if err != nil {
		t.Fatal(err)
	}
	if got := asCSV(t, read); got != "x,y,month,city,z\n1,2,2,,a\n3,4,2,,b\n5,oops,10,New York,\n" {
		t.Errorf("got %q", got)
	}
	if _, err := read.Columns[1].Numbers(); err == nil || !strings.Contains(err.Error(), "York"+string(filepath.Separator)+"part-0.parquet: row 1") {
		t.Errorf("got %v", err)
	}

	save(t, "set/_delta_log/0.json", nil)
	save(t, "texts/a.csv", []byte("x\n1\n"))
	for folder, want := range map[string]string{"set": "deleted rows", "texts": "no Parquet files"} {
		if _, err := table.ReadFile(folder, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestWrittenColumnsKeepTheirOrderAndTypes(t *testing.T) {
	keys := fromCSV(t, "z,code,size\n9007199254740993,007,1\n,8,2.5\n").Columns
	rows, _ := table.New("", append(keys, table.Numbers("y", []float64{2, math.NaN()}),
		table.Float32s("p,q", []float32{0.1, 1}), table.Texts("label", []string{"=1", "7"}))...)
	data := written(t, rows, rows)
	opened, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var types []string
	for _, c := range opened.Root().Columns() {
		types = append(types, c.Type().Kind().String())
	}
	if got := strings.Join(types, " "); got != "INT64 BYTE_ARRAY DOUBLE DOUBLE FLOAT BYTE_ARRAY" {
		t.Errorf("the types are %s", got)
	}
	read, err := readBytes(data)
	if err != nil {
		t.Fatal(err)
	}
	const want = "9007199254740993,007,1,2,0.1,'=1\n,8,2.5,,1,7\n"
	if got := asCSV(t, read); got != "z,code,size,y,\"p,q\",label\n"+want+want {
		t.Errorf("got %q", got)
	}
}

func TestACellOfAnotherTypeInALaterGroupIsRefused(t *testing.T) {
	defer func(usual int) { cellsPerGroup = usual }(cellsPerGroup)
	cellsPerGroup = 1
	w := NewWriter(new(bytes.Buffer))
	err := errors.Join(w.Write(fromCSV(t, "k\n1\n")), w.Write(fromCSV(t, "k\n2\n02\n")))
	if err == nil || !strings.Contains(err.Error(), `line 3, column "k": "02" does not fit`) {
		t.Errorf("got %v", err)
	}
}

func TestIntervalsAreSeconds(t *testing.T) {
	var data bytes.Buffer
	w := parquet.NewWriter(&data, parquet.NewSchema("", parquet.Group{"wait": parquet.IntervalNode()}))
	_, err := w.WriteRows([]parquet.Row{{parquet.FixedLenByteArrayValue([]byte{1, 0, 0, 0, 2, 0, 0, 0, 250, 0, 0, 0})}})
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if read, err := readBytes(data.Bytes()); err != nil || asCSV(t, read) != "wait\n2764800.25\n" {
		t.Errorf("got %v, %v", read, err)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(written(f, fromCSV(f, "a,b,c\n1,x,2.5\n,y,\n")))
	for _, name := range []string{"nested", "index"} {
		data, err := os.ReadFile("testdata/" + name + ".parquet")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := readBytes(data); err == nil {
			read.Hash()
		} else if !strings.HasPrefix(err.Error(), "data: ") {
			t.Errorf("%q does not name the file", err)
		}
	})
}
