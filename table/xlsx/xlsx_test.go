package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readBytes(data []byte, sheet string) (*table.Table, error) {
	r, err := table.NewReader(bytes.NewReader(data), "book", table.Options{Formats: []table.Format{Format}, Sheet: sheet})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.ReadAll()
}

func asCSV(t *table.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	_ = table.NewCSVWriter(&out).Write(t)
	return out.String()
}

func fill(t *testing.T, book *excelize.File, sheet string, rows map[string][]any) []byte {
	t.Helper()
	for cell, row := range rows {
		if err := book.SetSheetRow(sheet, cell, &row); err != nil {
			t.Fatal(err)
		}
	}
	return must(book.WriteToBuffer()).Bytes()
}

func TestLibreOfficeFileReadsAsItsCSV(t *testing.T) {
	got := must(table.ReadFile("testdata/orders.xlsx", table.Options{Formats: []table.Format{Format}}))
	if want := must(table.ReadFile("testdata/orders.csv", table.Options{})); got.Hash() != want.Hash() {
		t.Errorf("got\n%s\nwant\n%s", asCSV(got, nil), asCSV(want, nil))
	}
}

func TestDatesInBothEpochs(t *testing.T) {
	for is1904, want := range map[bool]string{false: "d\n1900-01-01\n2024-01-31 12:00:00\n", true: "d\n1904-01-02\n2028-02-01 12:00:00\n"} {
		book := excelize.NewFile()
		code := `[$-407]d\.\ mmmm\ yyyy`
		if err := errors.Join(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &is1904}),
			book.SetCellStyle("Sheet1", "A2", "A3", must(book.NewStyle(&excelize.Style{CustomNumFmt: &code})))); err != nil {
			t.Fatal(err)
		}
		if got := asCSV(readBytes(fill(t, book, "Sheet1", map[string][]any{"A1": {"d"}, "A2": {1}, "A3": {45322.5}}), "")); got != want {
			t.Errorf("1904 epoch %v: got %q, want %q", is1904, got, want)
		}
	}
}

func TestSheetsAsLaidOut(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Sheet1", map[string][]any{"A1": {"About this workbook"}})
	must(book.NewSheet("Data"))
	data := fill(t, book, "Data", map[string][]any{
		"B2": {"Report"}, "B4": {"x", "ok", "code"}, "B5": {1.5, true, "007"}, "B7": {2, false}, "B8": {"Total"},
	})
	if _, err := must(readBytes(data, "")).Columns[0].Numbers(); err == nil || err.Error() != `book: row 8, column "x": "Total" is not a number` {
		t.Errorf("got %v", err)
	}
	const want = "x,ok,code\n1.5,TRUE,007\n,,\n2,FALSE,\nTotal,,\n"
	for sheet, want := range map[string]string{
		"": want, "data": want, "2": want, "Sheet1": "About this workbook\n",
		"Dta": `book: there is no sheet "Dta"; the nearest name is "Data"`,
	} {
		if got := asCSV(readBytes(data, sheet)); got != want {
			t.Errorf("sheet %q: got %q", sheet, got)
		}
	}
}

func TestTextNumbersBesideTrueOnes(t *testing.T) {
	read := must(readBytes(fill(t, excelize.NewFile(), "Sheet1", map[string][]any{"A1": {"a", "b", "c"}, "A2": {1.234, "1.234", "2,5"}}), ""))
	for i, want := range []float64{1.234, 1234, 2.5} {
		if got := must(read.Columns[i].Numbers())[0]; got != want {
			t.Errorf("column %d is %v, want %v", i, got, want)
		}
	}
}

func TestMalformedSheetIsNotCutShort(t *testing.T) {
	data := fill(t, excelize.NewFile(), "Sheet1", map[string][]any{"A1": {"a"}, "A2": {1}, "A3": {2}, "A4": {3}})
	var broken bytes.Buffer
	archive := zip.NewWriter(&broken)
	for _, part := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		text := must(io.ReadAll(must(part.Open())))
		must(must(archive.Create(part.Name)).Write(bytes.Replace(text, []byte(`<row r="3"`), []byte(`<<row r="3"`), 1)))
	}
	_ = archive.Close()
	for _, data := range [][]byte{broken.Bytes(), data[:len(data)/2]} {
		if got := asCSV(readBytes(data, "")); !strings.HasPrefix(got, "book: the workbook is damaged") {
			t.Errorf("got %q", got)
		}
	}
}

func TestWrittenTablesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sizes []float64
	labels := []string{"=SUM(A1)", "007", "+", "", "a\nb", "<&>", "a\x1b_x0041_", "12345678901234567891"}
	for len(sizes) < 200 {
		sizes = append(sizes, random.NormFloat64()*math.Pow(10, float64(random.IntN(40)-20)))
		labels = append(labels, fmt.Sprint("L", random.IntN(9)))
	}
	want := must(table.New("", table.Numbers("=size", sizes), table.Texts("label", labels[:200])))
	var data bytes.Buffer
	w := NewWriter(&data)
	rows := make([]int32, 200)
	for i := range rows {
		rows[i] = int32(i)
	}
	if err := errors.Join(w.Write(want.Select(rows[:50])), w.Write(want.Select(rows[50:])), w.Close()); err != nil {
		t.Fatal(err)
	}
	if got := must(readBytes(data.Bytes(), "")); got.Hash() != want.Hash() {
		t.Errorf("got\n%s\nwant\n%s", asCSV(got, nil), asCSV(want, nil))
	}
	book := must(excelize.OpenReader(&data))
	for _, cell := range []string{"A1", "B2"} {
		if formula := must(book.GetCellFormula("Sheet1", cell)); formula != "" {
			t.Errorf("%s holds the formula %q", cell, formula)
		}
	}
}

func TestWhatExcelCannotHoldIsRefused(t *testing.T) {
	for _, c := range []*table.Column{
		table.Numbers("x", make([]float64, excelize.TotalRows)),
		table.Texts("x", []string{strings.Repeat("x", excelize.TotalCellChars+1)}),
	} {
		w := NewWriter(io.Discard)
		if err := w.Write(must(table.New("", c))); !errors.Is(err, errTooLarge) || w.Close() == nil {
			t.Errorf("got %v", err)
		}
	}
}
