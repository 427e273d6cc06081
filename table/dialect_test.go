package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A sample is a random table of whole numbers, decimals, labels and dates.
type sample struct {
	counts, sizes []float64
	labels        []string
	days          []time.Time
}

func newSample(random *rand.Rand) (s sample) {
	pieces := []string{"a", "Zoë", "x y", `q"r`, "s,t", "u;v", "w\tz", "l\nm", "p|q", "東京", "it's", `b\c`, "p%c"}
	for range 3 + random.IntN(120) {
		s.counts = append(s.counts, float64(random.IntN(3_000_000)-1_000_000))
		s.sizes = append(s.sizes, math.Round(random.NormFloat64()*1e5)/100)
		s.labels = append(s.labels, pieces[random.IntN(len(pieces))]+pieces[random.IntN(len(pieces))])
		s.days = append(s.days, time.Date(1990, 1, 1+random.IntN(20_000), 0, 0, 0, 0, time.UTC))
		if random.IntN(10) == 0 {
			s.counts[len(s.counts)-1] = math.NaN()
		}
	}
	s.counts[0], s.days[0] = 7, time.Date(2001, 1, 31, 0, 0, 0, 0, time.UTC) // which settles the order
	return s
}

func (s sample) table() *Table {
	t, _ := New("sample", Numbers("count", s.counts), Numbers("size", s.sizes), Texts("label", s.labels), Times("day", s.days))
	return t
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// delimited writes the sample in a random dialect.
func (s sample) delimited(random *rand.Rand) string {
	separator, newline := pick(random, ",", ";", "\t", "|"), pick(random, "\n", "\r\n", "\r")
	marks := pick(random, [2]string{".", ""}, [2]string{",", ""}, [2]string{".", ","}, [2]string{",", "."}, [2]string{",", "\u202f"})
	layout := pick(random, time.DateOnly, "02/01/2006", "1/2/2006", "02.01.2006", "2 Jan 2006", "January 2, 2006")
	quoteAll, padding, lineEnd := random.IntN(3) == 0, pick(random, "", "", " "), pick(random, "", "", separator)
	dress, missing := pick(random, "%s", "$%s", "%s €", "%s%%"), pick(random, "", "NA", "?")
	number := func(value float64, decimals int) string {
		if math.IsNaN(value) {
			return missing
		}
		whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', decimals, 64), ".")
		for at := len(whole) - 3; at > 0; at -= 3 {
			whole = whole[:at] + marks[1] + whole[at:]
		}
		if decimals > 0 {
			whole = fmt.Sprintf(dress, whole+marks[0]+fraction)
		}
		if value < 0 {
			return fmt.Sprintf(pick(random, "-%s", "(%s)"), whole)
		}
		return whole
	}
	line := func(cells ...string) string {
		for i, cell := range cells {
			if quoteAll || strings.ContainsAny(cell, separator+"\"\n") {
				cells[i] = `"` + strings.NewReplacer(`"`, `""`, "\n", newline).Replace(cell) + `"`
			}
		}
		return strings.Join(cells, separator+padding) + lineEnd + newline
	}
	header := line("count", "size", "label", "day")
	text := pick(random, "", "\ufeff") + pick(random, "", "", "Report"+newline, line("Report", "", "", "")+newline, "sep="+separator+newline) + header
	for row := range s.counts {
		text += line(number(s.counts[row], 0), number(s.sizes[row], 2), s.labels[row], s.days[row].Format(layout))
		if random.IntN(20) == 0 {
			text += pick(random, newline, header)
		}
	}
	return text + strings.Repeat(line("", "", "", ""), random.IntN(3))
}

func (s sample) json(random *rand.Rand) string {
	var objects []string
	for row, count := range s.counts {
		label, _ := json.Marshal(s.labels[row])
		countText := strings.Replace(fmt.Sprint(count), "NaN", "null", 1)
		objects = append(objects, fmt.Sprintf(`{"count": %s, "size":%v,"label":%s,"day":%q}`, countText, s.sizes[row], label, s.days[row].Format(time.RFC3339)))
	}
	return pick(random, strings.Join(objects, "\n"), "[\n"+strings.Join(objects, ",\r\n")+"]\n")
}

func (s sample) arff(random *rand.Rand) string {
	text := "@relation r\n@attribute count numeric\n@attribute \"size\" real\n@attribute label string\n@attribute day date \"dd-MM-yyyy\"\n@data\n"
	for row, count := range s.counts {
		label := strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`).Replace(s.labels[row])
		text += fmt.Sprintf(pick(random, "%s,%v, '%s',%s\n", "{0 %s,1 %v, 2 '%s', 3 %s}\r\n"),
			strings.Replace(fmt.Sprint(count), "NaN", "?", 1), s.sizes[row], label, s.days[row].Format("02-01-2006"))
	}
	return text
}

func written(t *testing.T, w Writer, out *bytes.Buffer, tables ...*Table) string {
	t.Helper()
	for _, table := range tables {
		if err := w.Write(table); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRandomTablesReadBackInEveryDialect(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		withBlockSize(t, pick(random, 16, 300, 1<<19))
		s := newSample(random)
		var csv, jsonl bytes.Buffer
		for _, text := range []string{
			s.delimited(random), gzipped(s.delimited(random)), s.json(random), s.arff(random),
			written(t, NewCSVWriter(&csv), &csv, s.table()), written(t, NewJSONLinesWriter(&jsonl), &jsonl, s.table()),
		} {
			if got, err := readString(text, Options{}); err != nil || got.Hash() != s.table().Hash() {
				t.Fatalf("seed %d: %q\nreads as %s\n    want %s", seed, text, summary(got, err), summary(s.table(), nil))
			}
			checkChunks(t, text, 1+random.IntN(40))
		}
	}
}

// A long file passes through many blocks, which must lose no row and no line.
func TestBlocksJoinUp(t *testing.T) {
	withBlockSize(t, 100)
	for _, row := range []string{"%d,\"a\n\nb\"\n\n", "%d,c\r\n", "%d\n\n"} {
		header, rowsEach := "n,t\n", 1
		if !strings.Contains(row, ",") {
			header, rowsEach = "n\n", 2
		}
		var text strings.Builder
		text.WriteString(header)
		const count = 8000
		for n := range count {
			fmt.Fprintf(&text, row, n)
		}
		table := mustRead(t, text.String())
		if table.Rows() != (count-1)*rowsEach+1 {
			t.Fatalf("%q: %d rows", row, table.Rows())
		}
		for n := range count {
			if at := n * rowsEach; table.Columns[0].Text(at) != strconv.Itoa(n) || table.Line(at) != 2+n*strings.Count(row, "\n") {
				t.Fatalf("%q: row %d is %q on line %d", row, at, table.Columns[0].Text(at), table.Line(at))
			}
		}
	}
}

// checkChunks holds streaming to the whole-file read: the same cells, and the same values or an error.
func checkChunks(t *testing.T, text string, size int) {
	t.Helper()
	whole, wholeErr := readString(text, Options{})
	chunks, err := readChunks(text, Options{}, size)
	if wholeErr != nil || err != nil {
		if wholeErr == nil || err == nil || err.Error() != wholeErr.Error() || printable(err.Error()) != err.Error() {
			t.Fatalf("%q: the whole gives %q, and chunks %q", text, wholeErr, err)
		}
		return
	}
	whole.Hash()
	rows := 0
	for _, chunk := range chunks {
		for row := range chunk.Rows() {
			for i, c := range chunk.Columns {
				if c.Text(row) != whole.Columns[i].Text(rows) || chunk.Line(row) != whole.Line(rows) {
					t.Fatalf("%q: row %d of column %d differs in a chunk", text, rows, i)
				}
			}
			rows++
		}
	}
	if rows != whole.Rows() {
		t.Fatalf("%q: %d rows in chunks, %d in the whole", text, rows, whole.Rows())
	}
	for i, c := range whole.Columns {
		checkValues(t, text, c, chunks, i, (*Column).Numbers)
		checkValues(t, text, c, chunks, i, func(c *Column) ([]float64, error) { return c.Dates(MonthFirst) })
	}
}

func checkValues(t *testing.T, text string, whole *Column, chunks []*Table, column int, read func(*Column) ([]float64, error)) {
	t.Helper()
	var joined []float64
	for _, chunk := range chunks {
		if column >= len(chunk.Columns) {
			return
		}
		part, err := read(chunk.Columns[column])
		if err != nil {
			return
		}
		joined = slices.Concat(joined, part)
	}
	if want, err := read(whole); err != nil || !sameNumbers(joined, want) {
		t.Fatalf("%q: column %d is %v in chunks, but %v, %v in the whole", text, column, joined, want, err)
	}
}

func TestAmbiguousCellsNeverDifferInChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	kinds := [][]string{{"1.234", "1,234", "1.5", "2,5", "7", "", "x", "$1.234", "5 €"}, {"01/02/2024", "13/02/2024", "02/13/2024", "01.02.2024", ""}}
	for range 1500 {
		separator, cells := pick(random, ",", ";", "\t"), pick(random, kinds...)
		text := "a" + separator + "b\n"
		for range 1 + random.IntN(4) {
			text += fmt.Sprintf("%q%s%q\n", pick(random, cells...), separator, pick(random, cells...))
		}
		checkChunks(t, text, 1)
	}
}

func fuzzFile(f *testing.F, prefix string, seeds ...string) {
	withBlockSize(f, 16)
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkChunks(t, prefix+text, 2) })
}

func FuzzDelimited(f *testing.F) {
	fuzzFile(f, "", "a,b\n1,\"x\n\"\"y\"\n\n2,z\nTotal,3", "sep=;\r\nT\r\na;b;\r\nkg;-;\r\n1.234;2,5;\r\n", "a b c\r1 2 3\r", "x\n1\n\n01/02/24\n")
}

func FuzzARFF(f *testing.F) {
	fuzzFile(f, "@relation r\n", "@attribute a real\n@attribute 'b c' {x,'y\\n'}\n@attribute d date yyyy-MM-dd\n@data\n1,?,2024-01-31 % c\n{1 x}\n")
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":1.5,"b":"\u00e9"},{"c":[1],"a":null," a ":1e-7}`)
	f.Add(`{"a":"1.234","":true}`)
	f.Fuzz(func(t *testing.T, objects string) {
		checkChunks(t, strings.ReplaceAll(objects, "},{", "}\n{"), 2)
		array := []byte("[" + objects + "]")
		table, err := ParseJSON("body", array)
		if err != nil {
			return
		}
		var rows []json.RawMessage
		if err := json.Unmarshal(array, &rows); err != nil || len(rows) != table.Rows() {
			t.Fatalf("%q gave %d rows; encoding/json gives %d, %v", array, table.Rows(), len(rows), err)
		}
		for row := range rows {
			if record := AppendJSONRow(nil, table, row); !json.Valid(record) {
				t.Fatalf("%q is written as %q", array, record)
			}
		}
	})
}
