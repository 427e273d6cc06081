package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mostnet/mostnet/table"
)

// spelt makes a workbook from the XML of its sheet. Its styles, from 1, have the given formats.
func spelt(rows, afterRows string, formats ...string) []byte {
	var custom, styles string
	for i, code := range formats {
		custom += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, 164+i, html.EscapeString(code))
		styles += fmt.Sprintf(`<xf numFmtId="%d"/>`, 164+i)
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{
		"_rels/.rels":             `<Relationships><Relationship Type="t/officeDocument" Target="xl/book2.xml"/></Relationships>`,
		"xl/book2.xml":            `<workbook><sheets><sheet name="S" state="show" r:id="a"/></sheets><calcPr fullCalcOnLoad="1"/></workbook>`,
		"xl/_rels/book2.xml.rels": `<Relationships><Relationship Id="a" Target="/xl/Sheet.xml"/></Relationships>`,
		"xl/sharedStrings.xml":    `<sst><si><r><t>To</t></r><r><t>kyo</t></r><rPh><t>sound</t></rPh></si></sst>`,
		"xl/styles.xml":           `<styleSheet><numFmts>` + custom + `</numFmts><cellXfs><xf/>` + styles + `</cellXfs></styleSheet>`,
		"xl/sheet.xml":            `<worksheet><sheetData>` + rows + `</sheetData>` + afterRows + `</worksheet>`,
	} {
		must(io.WriteString(must(archive.Create(name)), text))
	}
	_ = archive.Close()
	return data.Bytes()
}

const headerXML = `<row><c t="str"><v>x</v></c><c t="str"><v>y</v></c></row>`

func rowXML(second string) string { return `<row><c><v>1</v></c>` + second + `</row>` }

func TestCellsReadAsShown(t *testing.T) {
	formats := []string{"00000", `000\-00\-0000`, `"ID-"0000`, "#,##0", "00.00"}
	for cell, want := range map[string]string{
		`<c t="inlineStr"><is><t>1234E-5</t></is></c>`: "1234E-5",
		`<c t="str"><v>0.28499999999999998</v></c>`:    "0.28499999999999998",
		`<c t="str"><v>_xD83D__xDE00_</v></c>`:         "😀",
		`<c t="s"><v>0</v></c>`:                        "Tokyo",
		`<c t="d"><v>2024-01-31T00:00:00</v></c>`:      "2024-01-31",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:        "#DIV/0!",
		`<c><v>1234E-5</v></c>`:                        "0.01234",
		`<c><v>0.28499999999999998</v></c>`:            "0.285",
		`<c s="1"><v>501</v></c>`:                      "00501",
		`<c s="1"><v>1234567</v></c>`:                  "1234567",
		`<c s="1"><v>1.5</v></c>`:                      "1.5",
		`<c s="2"><v>1234567</v></c>`:                  "001-23-4567",
		`<c s="3"><v>7</v></c>`:                        "ID-0007",
		`<c s="4"><v>1234</v></c>`:                     "1234",
		`<c s="5"><v>7</v></c>`:                        "7",
		`<c><f>A2*2</f><v>2</v></c>`:                   "2",
		`<c t="str"><f>""</f><v></v></c>`:              "",
		`<c><f>A2*2</f><v/></c>`:                       unsaved.Text,
		`<c t="str"><f>A2*2</f></c>`:                   unsaved.Text,
		`<c><f>A2*2</f><v>0</v></c>`:                   unsaved.Text,
	} {
		if got := must(readBytes(spelt(headerXML+rowXML(cell), "", formats...), "")).Columns[1].Text(0); got != want {
			t.Errorf("%s is %q, want %q", cell, got, want)
		}
	}
}

func TestUnsavedFormulasSayWhatToDo(t *testing.T) {
	const advice = "formula with no saved value; recalculate and save in Excel or LibreOffice"
	formula := rowXML(`<c><f>A2*2</f><v/></c>`)
	read := must(readBytes(spelt(headerXML+formula+formula, ""), ""))
	if _, err := read.Columns[1].Numbers(); err == nil || !strings.Contains(err.Error(), advice) {
		t.Errorf("asking for the column gave %v", err)
	}
	if !strings.Contains(fmt.Sprint(read.Notes), "Cell B2 is a formula with no saved value") {
		t.Errorf("the notes are %q", read.Notes)
	}
	if got := asCSV(readBytes(spelt(headerXML+rowXML(`<c><v>2</v></c>`)+formula, ""), "")); got != "book: cell B3 is a "+advice {
		t.Errorf("among values: got %q", got)
	}
}

func TestMergedCells(t *testing.T) {
	for _, test := range []struct {
		name, merges, want, note string
		rows                     map[string][]any
	}{
		{"data", "A2:A3 A4:A5 C3:C4", "shop,x,y\na,1,5\na,2,6.5\nb,3,6.5\nb,4,\n", "A2:A3",
			map[string][]any{"A1": {"shop", "x", "y"}, "A2": {"a", 1, 5}, "B3": {2, 6.5}, "A4": {"b", 3}, "B5": {4}}},
		{"tall rows", "A2:A3 B2:B3", "shop,x\na,1\nb,2\n", "A2:A3",
			map[string][]any{"A1": {"shop", "x"}, "A2": {"a", 1}, "A4": {"b", 2}}},
		{"title and units", "A1:B2 A3:A4", "shop,x\na,1\nb,2\n", "",
			map[string][]any{"A1": {"Report"}, "A3": {"shop", "x"}, "B4": {"kg"}, "A5": {"a", 1}, "A6": {"b", 2}}},
		{"group names", "A1:A2 B1:C1", "shop,x,y\na,1,2\n", "A1:A2",
			map[string][]any{"A1": {"shop", "size"}, "B2": {"x", "y"}, "A3": {"a", 1, 2}}},
	} {
		book := excelize.NewFile()
		for area := range strings.FieldsSeq(test.merges) {
			if err := book.MergeCell("Sheet1", area[:2], area[3:]); err != nil {
				t.Fatal(err)
			}
		}
		read := must(readBytes(fill(t, book, "Sheet1", test.rows), ""))
		_, rest, _ := strings.Cut(fmt.Sprint(read.Notes), "Merged cells, such as ")
		if note, _, _ := strings.Cut(rest, ","); asCSV(read, nil) != test.want || note != test.note {
			t.Errorf("%s: got %q, %q", test.name, asCSV(read, nil), read.Notes)
		}
	}
}

func TestHiddenSheetsAreReadOnlyIfNamed(t *testing.T) {
	for _, isVeryHidden := range []bool{false, true} {
		book := excelize.NewFile()
		book.SetActiveSheet(must(book.NewSheet("Data")))
		if err := book.SetSheetVisible("Sheet1", false, isVeryHidden); err != nil {
			t.Fatal(err)
		}
		hiddenOnly := fill(t, book, "Sheet1", map[string][]any{"A1": {"old", "older"}, "A2": {1, 2}})
		if got := asCSV(readBytes(hiddenOnly, "")); got != `book: no visible sheet has data; to read a hidden one, set table.Options.Sheet to "Sheet1"` {
			t.Errorf("got %q", got)
		}
		both := fill(t, book, "Data", map[string][]any{"A1": {"new"}, "A2": {3}})
		for sheet, want := range map[string]string{"": "new\n3\n", "Sheet1": "old,older\n1,2\n"} {
			if got := asCSV(readBytes(both, sheet)); got != want {
				t.Errorf("sheet %q: got %q", sheet, got)
			}
		}
	}
}

func TestExcelsLimits(t *testing.T) {
	tooLarge := "book: " + errPastLimits.Error()
	for rows, want := range map[string]string{
		`<row r="1048576"><c><v>1</v></c><c><v>2</v></c></row>`: "x,y\n" + strings.Repeat(",\n", excelize.TotalRows-2) + "1,2\n",
		`<row r="1048577"><c><v>1</v></c></row>`:                tooLarge,
		rowXML(`<c r="XFE2"><v>2</v></c>`):                      tooLarge,
	} {
		if got := asCSV(readBytes(spelt(headerXML+rows, ""), "")); got != want {
			t.Errorf("%s: got %.99q", rows, got)
		}
	}
	columns := make([]*table.Column, excelize.MaxColumns)
	for i := range columns {
		columns[i] = table.Numbers(fmt.Sprint("x", i), []float64{float64(i)})
	}
	columns[0] = table.Texts("long", []string{strings.Repeat("é", excelize.TotalCellChars)})
	want := must(table.New("", columns...))
	if got := must(readBytes(written(t, want), "")); got.Hash() != want.Hash() {
		t.Error("the widest sheet did not read back")
	}
}

func written(t *testing.T, rows *table.Table) []byte {
	t.Helper()
	var data bytes.Buffer
	w := NewWriter(&data)
	if err := errors.Join(w.Write(rows), w.Close()); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func FuzzSheet(f *testing.F) {
	f.Add(headerXML+rowXML(`<c r="B2" s="1"><v>7</v></c>`)+rowXML(`<c t="s"><f/><v>0</v></c>`), `<mergeCell ref="A2:A3"/>`, `00\-0`)
	f.Fuzz(func(t *testing.T, rows, afterRows, format string) {
		if _, err := readBytes(spelt(rows, afterRows, format), ""); err != nil && !strings.HasPrefix(err.Error(), "book: ") {
			t.Errorf("%q does not name the file", err)
		}
	})
}

func TestAColumnHasOneFormat(t *testing.T) {
	cell := func(style int, value string) string {
		return rowXML(fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value))
	}
	for want, rows := range map[string]string{
		"10% 20% 30%":                      cell(1, "0.1") + cell(1, "0.2") + cell(0, "0.3"),
		"0.1 0.2 0.3":                      cell(0, "0.1") + cell(1, "0.2") + cell(0, "0.3"),
		"2024-01-31 2024-02-01 2024-02-02": cell(0, "45322") + cell(2, "45323") + cell(2, "45324"),
		"45322 7 8":                        cell(2, "45322") + cell(0, "7") + cell(0, "8"),
		"00501 00007 12345":                cell(3, "501") + cell(0, "7") + cell(3, "12345"),
	} {
		const header = `<row><c t="str"><v>x</v></c><c><v>2024</v></c></row>`
		read := must(readBytes(spelt(header+rows, "", "0%", "yyyy-mm-dd", "00000"), ""))
		c := read.Columns[1]
		if got := c.Text(0) + " " + c.Text(1) + " " + c.Text(2); got != want || c.Name != "2024" || !strings.Contains(fmt.Sprint(read.Notes), "1 column (B)") {
			t.Errorf("column %s is %s, want %s; notes %q", c.Name, got, want, read.Notes)
		}
	}
}

func TestLettersBesideDigitsAreNotDates(t *testing.T) {
	for code, want := range map[string]formatKind{
		"R$ #,##0.00": generalFormat, "R #,##0": generalFormat, "0.00 EUR": generalFormat, "#,##0 DM": generalFormat, "Rs. 0.00": generalFormat,
		"0.0 GB": generalFormat, "0.00E+00": generalFormat, "0.0 s": generalFormat, "General g": generalFormat,
		"mm:ss.0": clockFormat, "[ss].00": clockFormat, "h:mm AM/PM": clockFormat, "yyyy-mm-dd hh:mm:ss.000": dateFormat,
	} {
		if got := parseFormat(code).kind; got != want {
			t.Errorf("%s is of kind %d, want %d", code, got, want)
		}
	}
}

func TestZeroIsAResultBesideOtherResults(t *testing.T) {
	rows := headerXML + rowXML(`<c><f>A2-1</f><v>0</v></c>`) + rowXML(`<c><f>A3*2</f><v>2</v></c>`)
	if got := asCSV(readBytes(spelt(rows, ""), "")); got != "x,y\n1,0\n1,2\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnEmptyRowKeepsLaterOnesInLine(t *testing.T) {
	rows := headerXML + rowXML(`<c><v>2</v></c>`) + `<row/><row r="5"><c><v>3</v></c></row><row/>`
	if got := asCSV(readBytes(spelt(rows, ""), "")); got != "x,y\n1,2\n,\n,\n3,\n" {
		t.Errorf("got %q", got)
	}
}
