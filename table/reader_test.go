package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestFilesAsTyped(t *testing.T) {
	const want = "x[1.5|2|3] y[4|5|6] kind[a|b|c]"
	for name, text := range map[string]string{
		"plain":              "x,y,kind\n1.5,4,a\n2,5,b\n3,6,c",
		"gzip":               gzipped("x,y,kind\n1.5,4,a\n2,5,b\n3,6,c\n"),
		"European":           "\ufeffx;y;kind;\r\n1,5;4;a;\r\n2;5;b;\r\n3;6;c;\r\n",
		"old Mac":            "x|y|kind\r1.5|4|a\r2|5|b\r3|6|c\r",
		"sep line":           "sep=:\nx:y:kind\n1.5:4:a\n2:5:b\n3:6:c\n",
		"aligned":            "  x  y kind\n1.5  4    a\n  2  5  \"b\" \n  3  6    c\n",
		"padded quotes":      "x, y, \"kind\" \n 1.5, \"4\", a\n2 ,5, \"b\"\n3,6,c\u00a0\n",
		"title":              "Report, May\n\nx,y,kind\n1.5,4,a\n2,5,b\n3,6,c\n",
		"padded titles":      "Report,,\nMade:,2024-01-31,\n,,\nx,y,kind\n1.5,4,a\n2,5,b\n3,6,c\n",
		"comments":           "# a, b, c\n# d\nx,y,kind\n1.5,4,a\n# checked\n2,5,b\n3,6,c\n",
		"group names":        "Inputs,,Output\nx,y,kind\n1.5,4,a\n2,5,b\n3,6,c\n",
		"units":              "x,y,kind\nkg,[m/s²],\n1.5,4,a\n2,5,b\n3,6,c\n",
		"dashes for units":   "x,y,kind\n-,-,\n1.5,4,a\n2,5,b\n3,6,c\n",
		"a dash among units": "x,y,kind\n-,kg,\n1.5,4,a\n2,5,b\n3,6,c\n",
		"totals":             "x,y,kind\n1.5,4,a\n2,5,b\n3,6,c\n,,\nTotal,15,\n,,\n",
		"joined":             "x,y,kind\n1.5,4,a\n\n,\n\ufeff\"x\",\"Y\",kind\n2,5,b\n \n3,6,c\n,,\n\n",
		"separators at ends": "x,y,kind\n1.5,4,a,\n2,5,b,\n3,6,c,\n",
		"SQL client":         "x,y,kind\n-----,--,----\n1.5,4,a\n2,5,b\n3,6,c\n\n(3 rows affected)\n\nCompletion time: 2024-01-31T08:00:00\n",
		"psql":               " x | y | kind\n-----+---+-----\n1.5|4|a\n2|5|b\n3|6|c\n(3 rows)\n",
		"JSON Lines":         `{"x":1.5,"y":4,"kind":"a"}` + "\r\n\n" + `{"kind":"\u0062","y":"5","x":2}` + "\n" + `{"x":3,"y":6,"kind":" c"}`,
		"JSON array":         "\ufeff[\n" + `{"x":1.5,"y":4,"kind":"a"},{"x":2,"y":5,"kind":"b"},` + "\n" + `{"x":3,"y":6e0,"kind":"c"}]`,
		"ARFF":               "% note\n@RELATION r\n@attribute x real\n@attribute 'y' integer [1,9]\n@attribute kind{c,a,b}\n@data\n1.5,4,a % first\n2 5 'b'\n{0 3, 1 06}\n",
	} {
		if got := summary(readString(text, Options{})); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestReadings(t *testing.T) {
	const (
		pickMark  = " could have a decimal mark or a thousands separator; set table.Options.Decimal to . or ,"
		pickOrder = " could have the day or the month first; set table.Options.DateOrder to day-first or month-first"
	)
	for _, test := range []struct {
		text string
		o    Options
		want string
	}{
		// Ambiguous numbers.
		{"a,b\n1.234,\"5,678\"\n", Options{}, "a[1.234] b[5678]"},
		{"a\tb\n1.234\tx\n", Options{}, "a[1.234] b[x]"},
		{"a;b\n1.234;2,5\n", Options{}, "a[1234] b[2.5]"},
		{"a;b\n1,234;x\n0,5;y\n", Options{}, "a[1.234|0.5] b[x|y]"},
		{"a;b\n5;x\n1.234;y\n", Options{}, `data: line 3, column "a": "1.234"` + pickMark},
		{"a\tb\n987\tx\n1.234\ty\n", Options{}, `data: line 3, column "a": "1.234"` + pickMark},
		{"a,b\n1.5,x\n\"2,5\",y\n1.234,z\n", Options{}, `data: line 4, column "a": "1.234"` + pickMark},
		{"a;b\n1.234;1,234 €\n", Options{Decimal: ','}, "a[1234] b[1.234]"},
		{`{"a":1.234,"b":"2,5"}`, Options{}, "a[1.234] b[2.5]"},
		{"a,b\n5 kg,x\n6 kg,y\n300 g,z\n", Options{}, "a[5|6|0.3] b[x|y|z]"},
		{"a,b\n5 kg,x\n6 kg,y\n3 km,z\n", Options{}, `data: line 4, column "a": "3 km" is not in "kg", as other cells of its column are`},
		// Ambiguous dates.
		{"d,n\n01/02/2024,1\n", Options{}, `data: line 2, column "d": "01/02/2024"` + pickOrder},
		{"d,n\n01/02/2024,1\n", Options{DateOrder: MonthFirst}, "d[2024-01-02] n[1]"},
		{"d,e\n01/02/2024,13/02/2024\n", Options{}, "d[2024-02-01] e[2024-02-13]"},
		{"d,n\n01.02.2024,1\n", Options{}, "d[2024-02-01] n[1]"},
		{"d\n01/02/2024\n01/13/2024\n13/01/2024\n", Options{}, `data: line 2, column "d": "01/02/2024"` + pickOrder},
		// One column.
		{"x\n1\n\n\"\"\n3\n\n\n", Options{}, "x[1|NaN|NaN|3]"},
		{"x\n\"\"\n", Options{}, "x[]"},
		{"a\nb\na\n", Options{}, "a[b|a]"},
		{"x\n1\nx\n2\n3\n", Options{}, "x[1|2|3]"},
		{"x\n1,5\n2,5\n", Options{}, "x[1.5|2.5]"},
		{"full name\nAnn Lee\nBo Chan\n", Options{}, "full name[Ann Lee|Bo Chan]"},
		{"tags\na;b\nc\nd;e\n", Options{}, "tags[a;b|c|d;e]"},
		// Headers, and rows that only look like something else.
		{",x,x,x_2\n0,1,2,3\n", Options{}, "column1[0] x[1] x_3[2] x_2[3]"},
		{",name\nr1,bob\nr2,al\n", Options{}, "column1[r1|r2] name[bob|al]"},
		{"0,1\n0,1\n", Options{}, "0[0] 1[1]"},
		{"#id,x\n#1,2\n", Options{}, "#id[#1] x[2]"},
		{"[id],x\n1,2\n", Options{}, "[id][1] x[2]"},
		{"Prices,,\nland,2019,2020\nPeru,1,2\n", Options{}, "land[Peru] 2019[1] 2020[2]"},
		{"x,y\n", Options{}, "x[] y[]"},
		{"1,a\n2,b\n", Options{NoHeader: true}, "column1[1|2] column2[a|b]"},
		{"x,y\nNA,NA\n1,2\n", Options{}, "x[NaN|1] y[NaN|2]"},
		{"sex,age\nm,NA\nf,30\n", Options{}, "sex[m|f] age[NaN|30]"},
		{"r,x\na,1\nb,2\nTotal,9\n", Options{}, "r[a|b|Total] x[1|2|9]"},
		{"x,tags\n1,a;b\n2,c;d\n", Options{}, "x[1|2] tags[a;b|c;d]"},
		{"x\ty\n5\" pipe\t\"Big\" Bob\n", Options{}, `x[5" pipe] y["Big" Bob]`},
		{`{"a":1}` + "\n" + `{"b":true,"c":[1, 2]}` + "\n" + `{"a":null}`, Options{}, "a[1|NaN|NaN] b[|true|] c[|[1, 2]|]"},
		// R leaves the row names' column out of the header.
		{"a\tb\n1\t0.5\t7\n2\t1.5\t8\n", Options{}, "column1[1|2] a[0.5|1.5] b[7|8]"},
		{`"a" "b"` + "\n" + `"Fiat 128" 0.5 7` + "\n" + `"Volvo" 1.5 8` + "\n", Options{}, "column1[Fiat 128|Volvo] a[0.5|1.5] b[7|8]"},
		{"a,b\n1,0.5,x\n2,1.5,y\n", Options{}, "column1[1|2] a[0.5|1.5] b[x|y]"},
		{"id,price\n1,2,50\n2,3,75\n", Options{}, "data: line 2: found 3 fields, but expected 2"},
		{"id,name\n1,Lee, Ann\n2,Chan, Bo\n", Options{}, "data: line 2: found 3 fields, but expected 2"},
		{"a\tb\n1\t0.5\t7\n1\t1.5\t8\n", Options{}, "data: line 2: found 3 fields, but expected 2"},
		// Times that could be hours or minutes.
		{"t,n\n59:30,1\n1:02:10,2\n", Options{}, "t[3570|3730] n[1|2]"},
		// Encodings.
		{"\xff\xfex\x00\n\x00\xe9\x00", Options{}, "x[é]"},
		{"x\n\xe9\n", Options{Encoding: "latin-1"}, "x[é]"},
		{"x\na\n\xe9\n", Options{}, "data: line 3: " + errNotUTF8.Error()},
		{"x\x00\n\x001\x00", Options{}, "data: " + errBinary.Error()},
		// Refusals.
		{" \n", Options{}, "data: the file is empty"},
		{"a,b\n1,\"x\ny\"\n2,x,z\n3,x\n", Options{}, "data: line 4: found 3 fields, but expected 2"},
		{"a,b\n1,x\n1,5,\n3,x\n", Options{}, "data: line 3: found 3 fields, but expected 2"},
		{"a,b\n1,x\n2\n3,x\n", Options{}, "data: line 3: found 1 field, but expected 2"},
		{"a,b\n1,2\na,b,c\n1,2,3\n4,5,6\n7,8,9\n", Options{}, "data: line 3: found 3 fields, but expected 2"},
		{"a,b\n1,x\n2,\"y\n3,z\n", Options{}, "data: line 3: " + errOpenQuote.Error()},
		{"a,b\n1,x\n2,x\n<2.5\x1b[2J,x\n", Options{}, `data: line 4, column "a": "<2.5\x1b[2J" is not a number`},
		{`{"a":1}` + "\n\n" + `{"a":1,"a":2}`, Options{}, `data: line 3, column "a": the key is given twice`},
		{`{"a":1}` + "\n" + `{"a":` + "\n", Options{}, `data: line 3, column "a": the JSON is not valid: unexpected EOF`},
		{`[{"a":1}`, Options{}, `data: line 1: the JSON is not valid: unexpected EOF`},
		{`[[1,2]]`, Options{}, "data: line 1: " + errNotObject.Error()},
		{"// note\n" + `{"a":1,"b":2}`, Options{}, "data: line 1: the JSON is not valid: invalid character '/' at start of value"},
		{"@relation r\n@attribute a real\n@data\n1\nx\n", Options{}, `data: line 5, column "a": "x" is not a number`},
		{"@relation r\n@attribute a real\n@data\n1,{2}\n", Options{}, "data: line 4: " + errRowWeight.Error()},
		{"@relation r\n@attribute a date 'dd/MM/yyyy HH:mm'\n@data\n'01/02/2024 13:30'\n", Options{}, "a[2024-02-01 13:30:00]"},
		{gzipped("a,b\n1,2\n3,4\n")[:25], Options{}, "data: the gzip data is damaged or cut short: unexpected EOF"},
	} {
		if got := summary(readString(test.text, test.o)); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.text, got, test.want)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for cause, text := range map[string]string{
		"xlsx.Format":       "PK\x03\x04...",
		"parquet.Format":    "PAR1\x15...",
		".xls":              "\xd0\xcf\x11\xe0...",
		".ods":              "PK\x03\x04 mimetypeapplication/vnd.oasis.opendocument.spreadsheet",
		"more than 100000":  strings.Repeat("a,", MaxColumns) + "a\n",
		"larger than 1 MiB": "a,b\n1," + strings.Repeat("x", MaxCellSize+1),
		"larger than 64":    strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 70),
		"unpacks to more":   "@relation r\n" + strings.Repeat("@attribute a string\n", 1000) + "@data\n" + strings.Repeat("{}\n", 40_000),
	} {
		if _, err := readString(text, Options{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a mention of %q", err, cause)
		}
	}
	if _, err := ReadFile("no\x1bsuch.csv", Options{}); err == nil || !strings.HasPrefix(err.Error(), `"no\x1bsuch.csv": `) {
		t.Errorf("got %v, want the name quoted", err)
	}
}

func TestNamesThatAreValuesSuggestNoHeader(t *testing.T) {
	for text, want := range map[string]bool{"0.5,7,a\n1.5,8,b\n": true, "x,z,2024\n1,2,3\n": false} {
		if _, err := mustRead(t, text).Column("y"); strings.Contains(err.Error(), "table.Options.NoHeader") != want {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestRowsOfBlanksCountUnlessTheyEndTheFile(t *testing.T) {
	defer func(size int) { blockSize = size }(blockSize)
	blockSize = 64
	const blanks = 100_000 // more than any block holds
	table := mustRead(t, "a,b\n1,2\n"+strings.Repeat(",\n", blanks)+"3,4\n"+strings.Repeat(`"",""`+"\n", blanks))
	if last := table.Rows() - 1; last != blanks+1 || table.Columns[1].Text(last) != "4" || table.Line(last) != blanks+3 || table.Line(7) != 9 {
		t.Errorf("%d rows, the last on line %d", table.Rows(), table.Line(last))
	}
	if got, want := strings.Join(table.Notes, " "), "Skipped 100,000 empty lines, the first on line 100004."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGzipIsHeldToTheUnpackedLimit(t *testing.T) {
	unpacked := counter{reader: strings.NewReader("abc"), count: MaxUnpackedSize - 2, packed: &counter{count: 1000}}
	if _, err := unpacked.Read(make([]byte, 2)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := unpacked.Read(make([]byte, 2)); err == nil {
		t.Error("no error past the limit")
	}
}

func TestNotesSayWhatWasSkipped(t *testing.T) {
	got := strings.Join(mustRead(t, "Title\nx;y\n1,5;2\n\nx;y\n3;4\n;\n").Notes, " ")
	const want = "Skipped 1 title line above the header, which is on line 2. Skipped 2 empty lines, the first on line 4. " +
		"Skipped 1 repeated header, on line 5. Numbers were read with a decimal comma."
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestChunksFailWhenLaterRowsChangeTheReading(t *testing.T) {
	chunks, err := readChunks("n,d\n1.234,01/02/2024\n\"2,5\",13/02/2024\n", Options{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := chunks[1].Columns[0].Numbers(); err == nil || !strings.Contains(err.Error(), `line 2, column "n": "1.234"`) {
		t.Errorf("numbers: got %v", err)
	}
	if _, err := chunks[1].Columns[1].Dates(MonthFirst); err == nil {
		t.Error("the first chunk's date was read month first, yet the second chunk passed")
	}
	if _, err := chunks[1].Columns[1].Dates(DayFirst); err != nil {
		t.Errorf("with the order that the file bears out: %v", err)
	}
}

func TestParseJSON(t *testing.T) {
	for body, want := range map[string]string{
		`[{"a":1,"b":"x"},{"b":null,"a":"2"}]`: "a[1|2] b[x|]",
		`[]`:                                   "",
		`[{"a":1},{"a":2},{"a":"many"}]`:       `body: row 3, column "a": "many" is not a number`,
		`[{"a":1},7]`:                          "body: row 2: " + errNotObject.Error(),
		`[{"a":1}] x`:                          "body: row 2: " + errAfterArray.Error(),
		`{"a":1}`:                              "body: " + errNotArray.Error(),
	} {
		if got := summary(ParseJSON("body", []byte(body))); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestParseJSONRefusesToBlowUp(t *testing.T) {
	body := "["
	for key := range 2000 {
		body += `{"` + strconv.Itoa(key) + `":1},`
	}
	if _, err := ParseJSON("body", []byte(body+"{}]")); !errors.Is(err, errSparse) {
		t.Errorf("got %v", err)
	}
}

func TestPublishedARFFFiles(t *testing.T) {
	folder := filepath.Join("..", "..", "shared", "data", "arff")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("other people's ARFF files are kept outside the repository, and %s is absent", folder)
	}
	expected, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(expected)), "\n")[1:] {
		name, want, _ := strings.Cut(line, "\t")
		table, err := ReadFile(filepath.Join(folder, name), Options{})
		if err != nil {
			t.Error(err)
			continue
		}
		missing := 0
		for _, c := range table.Columns {
			missing += c.Profile().Blank
		}
		if got := strconv.Itoa(table.Rows()) + "\t" + strconv.Itoa(len(table.Columns)) + "\t" + strconv.Itoa(missing); got != want {
			t.Errorf("%s: rows, attributes and missing cells are %s, want %s", name, got, want)
		}
	}
}
