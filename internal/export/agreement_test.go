package export_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/table"
)

const tolerance = 1e-5

// predictor returns a function that answers as `predict --probabilities --notes` does.
func predictor(t *testing.T, f fixture) func(row) (record, error) {
	t.Helper()
	must(t, f.model.Transform.Validate())
	job, err := predict.NewEngine(f.model).NewJob(predict.PredictOptions{Probabilities: true, Notes: true, Interval: f.interval})
	must(t, err)
	return func(cells row) (record, error) {
		input, err := cells.table()
		if err != nil {
			return nil, err
		}
		answers, _, err := job.Predict(input)
		if err != nil {
			return nil, err
		}
		var fields record
		return fields, json.Unmarshal(table.AppendJSONRow(nil, answers, 0), &fields)
	}
}

// fields names each target's answer, and then its probabilities or its bounds.
func (f fixture) fields() (fields [][]string) {
	names := f.model.Record()
	for i, target := range f.model.Targets {
		fields = append(fields, append([]string{names.Answers[i]}, names.Probabilities[i]...))
		if f.interval > 0 && target.Classes == nil {
			fields[i] = append(fields[i], names.Claim(target.Name+"_low"), names.Claim(target.Name+"_high"))
		}
	}
	return fields
}

// records names the values of a format that has no keys.
func (r result) records(f fixture) []record {
	fields := append(slices.Concat(f.fields()...), f.model.Record().Notes)
	records := r.Records
	for _, values := range r.Values {
		named := record{}
		for i, value := range values {
			named[fields[i]] = value
		}
		records = append(records, named)
	}
	return records
}

// difference returns the largest error, in probability or in a target's
// deviations, or an error if the keys or any text differ.
func difference(f fixture, got, want record) (largest float64, err error) {
	if !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		return 0, fmt.Errorf("got %.300s, want %.300s", toJSON(got), toJSON(want))
	}
	fields := f.fields()
	for field := range want {
		var gotText, wantText *string
		var gotNumber, wantNumber float64
		switch {
		case json.Unmarshal(want[field], &wantText) == nil:
			if json.Unmarshal(got[field], &gotText) != nil || string(toJSON(gotText)) != string(toJSON(wantText)) {
				return 0, fmt.Errorf("%.50q is %.300s, want %.300s", field, got[field], want[field])
			}
		case json.Unmarshal(want[field], &wantNumber) != nil || json.Unmarshal(got[field], &gotNumber) != nil || string(got[field]) == "null":
			return 0, fmt.Errorf("%.50q is %s, want %s", field, got[field], want[field])
		}
		deviation := 1.0
		if i := slices.IndexFunc(fields, func(names []string) bool { return slices.Contains(names, field) }); i >= 0 && f.model.Targets[i].Classes == nil {
			deviation = f.model.Targets[i].Scale
		}
		largest = max(largest, math.Abs(gotNumber-wantNumber)/deviation)
	}
	if largest > tolerance {
		return 0, fmt.Errorf("off by %.2g: got %.300s, want %.300s", largest, toJSON(got), toJSON(want))
	}
	return largest, nil
}

func checkAgreement(t *testing.T, fixtures []fixture) {
	for _, r := range runners {
		t.Run(r.format, func(t *testing.T) {
			t.Parallel()
			largest, fixtures := 0.0, slices.Clone(fixtures)
			if r.format == "onnx" { // which refuses words, and has one row if it has no inputs
				fixtures = slices.DeleteFunc(fixtures, func(f fixture) bool { return f.model.Transform.Lower().Sums != nil })
				for i, f := range fixtures {
					if len(f.columns()) == 0 {
						fixtures[i].rows = f.rows[:1]
					}
				}
			}
			for i, reported := range r.run(t, fixtures, 0) {
				largest = max(largest, checkFixture(t, r, fixtures[i], reported))
			}
			t.Logf("largest difference: %.2g", largest)
		})
	}
}

func checkFixture(t *testing.T, r runner, f fixture, reported result) (largest float64) {
	predict, records := predictor(t, f), reported.records(f)
	if len(records) != len(f.rows) {
		t.Fatalf("%s: %d records for %d rows", f.name, len(records), len(f.rows))
	}
	for i, cells := range f.rows {
		want, err := predict(cells)
		must(t, err)
		if !r.hasNotes {
			delete(want, f.model.Record().Notes)
		}
		off, err := difference(f, records[i], want)
		if err != nil {
			t.Errorf("%s, row %.300s: %v", f.name, toJSON(cells), err)
			break
		}
		largest = max(largest, off)
	}
	return largest
}

func TestInventedModelsAgreeWithPredict(t *testing.T) { checkAgreement(t, inventedFixtures()) }

func TestTrainedModelsAgreeWithPredict(t *testing.T) {
	checkAgreement(t, []fixture{
		trainedFixture(t, "01-clean-baseline", "state"),
		trainedFixture(t, "03-class-codes", "bin"),
		trainedFixture(t, "10-missing-markers", "state"),
		trainedFixture(t, "13-extreme-scales", "offset"),
		trainedFixture(t, "18-time-ordered", "demand"),
		trainedFixture(t, "23-formatted-numbers", "days"),
	})
}

// A reading is a column with cells that an export must read, and cells that it may only refuse.
type reading struct {
	column        feature.Feature
	read, refused string // JSON values, separated by spaces
}

func readings() []reading {
	bits := numeric("cell", 0.5, 0.25)
	bits.Number.Boolean = true
	lenient, comma, lenientDate, zoneless := numeric("cell", 0, 2000), numeric("cell", 0, 2000), date("cell"), date("cell", 86400)
	lenient.Number.Lenient, lenientDate.Number.Lenient, comma.Number.Decimal, zoneless.Number.Zones = true, true, ",", feature.NoZones
	fractions := inUnit(numeric("cell", 10, 5), "%")
	fractions.Number.Fractions = true
	dollars := inUnit(numeric("cell", 0, 1e6), "USD")
	dollars.Number.Decimal = "."
	return []reading{
		{dollars, `"$59,579" "59,579" "-$1,200" "$1,234,567.25" "-$3"`, `"$1,23" "1,2345" "0,123" "1,234.5,6" "12,345,67" ",123" "$$3" "-$$3"`},
		{fractions, `0.166 "0.166" "0.166%" 16.6 0.31`, ``},
		{lenient, `12 "12" "ask" "not known" "e" "true"`, `"12 or 13" "1,234"`},
		{lenientDate, `"2024-01-31" "never" "May"`, `"01/02/2024"`},
		{comma, `1.234 "1.5" "1.2345" "1234"`, `"1.234" "-12.500" "1,5"`},
		{zoneless, `"2024-01-31 08:30" "2024-01-31T08:30:00Z" "2024-01-31T08:30+00:00"`, `"2024-01-31T08:30+01:00" "2024-01-31T08:30-0030"`},
		{flagged(coded(numeric("cell", 20, 5), -999)), `-999 "-999.0" "-9.99e2" -998`, ``},
		{inUnit(numeric("cell", 20, 5), "%"), `"16.6%" 16.6 "16.6" "0.2%" 0 2 -0.2 0.166 "0.166"`, `"$16" "16 kg" "16%%"`},
		{inUnit(numeric("cell", 20, 5), "USD"), `"$16.50" 16.5 0.1`, `"€16.50" "16%"`},
		{inUnit(numeric("cell", 4e4, 1e4), table.Clock), `"13:05" "7:05:09.5" "36:00:00" 47100 0.5`, `"13:5" "13%"`},
		{numeric("cell", 0.2, 0.1), `0.166`, `"0%" "16.6%" "0.1%" true "13:05"`},
		{bits, `true false "Yes" " n" "TRUE" 1 0 "NA"`, `"maybe"`},
		{yesOrNo("cell"), `true false 1 0 1.0 "Y" "off" "maybe" 2`, ``},
		{
			numeric("cell", 0, 2000),
			`1234.5 -0 1e999 "1e999" "+.5" "-1.5E+2" "007" " 12\u00a0" "$1,234.50" "-€3" "12.5%" "n/a" "NaN" "-inf" "None" "—" "\\N" "#VALUE!" ""
			1` + strings.Repeat("0", 400),
			`"12o" "1,234" "1,5" "1_000" "0x10" "$5%" "١٢" "1e" "12\n3" "2024-01-31" true [1] {}`,
		},
		{
			date("cell", 86400),
			`"2024-02-29" "1969-12-31T23:59:59.5Z" "2024-01-31 08:30" "2024-01-31T08:30:00-00:30" "2024-01-31T08:30+05" "NaT" null`,
			`"2023-02-29" "2024-13-01" "2024-00-10" "2024-01-00" "01/02/2024" "2024-01-31T25:00" "2024-01-31T08:30+15:00" 1700000000 true`,
		},
		{
			category("cell", feature.Category{Levels: []string{"007", "2.50", "12", "true"}}),
			`"007" "7" "2.50" 2.5 "2.500" 12 12.0 "12.00" 13 true false "NA"`,
			`7`,
		},
	}
}

func splitCells(t *testing.T, values string) (rows []row) {
	for decoder := json.NewDecoder(strings.NewReader(values)); decoder.More(); {
		var cell json.RawMessage
		must(t, decoder.Decode(&cell))
		rows = append(rows, row{"cell": cell})
	}
	return rows
}

// mutate changes a character or two of each text cell, many times over.
func mutate(rows []row, times int) (mutants []row) {
	random := rand.New(rand.NewPCG(2, 0))
	for range times {
		var text string
		if json.Unmarshal(pick(random, rows...)["cell"], &text) != nil {
			continue
		}
		letters := []rune(text)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(letters) + 1)
			letters = slices.Replace(letters, at, min(at+random.IntN(2), len(letters)), pick(random, []rune("0012369+-.,:eT$% ")...))
		}
		mutants = append(mutants, row{"cell": toJSON(string(letters))})
	}
	return mutants
}

func TestCellsAreReadAsPredictReadsThemOrRefused(t *testing.T) {
	var fixtures []fixture
	for i, r := range readings() {
		f := design{columns: feature.Transform{r.column}, targets: []objective.Target{amount("y", 0, 1)}}.build(fmt.Sprint("reading", i))
		f.rows = append(splitCells(t, r.read+" "+r.refused), row{"cel": toJSON(1)})
		f.rows = append(f.rows, mutate(f.rows, 1500)...)
		fixtures = append(fixtures, f)
	}
	for _, r := range []runner{python, javaScript} {
		t.Run(r.format, func(t *testing.T) {
			for i, reported := range r.run(t, fixtures, 0) {
				checkReading(t, readings()[i], fixtures[i], reported.Records)
			}
		})
	}
}

func checkReading(t *testing.T, r reading, f fixture, records []record) {
	predict, mustRead := predictor(t, f), len(splitCells(t, r.read))
	mustRefuse := mustRead + len(splitCells(t, r.refused)) + 1 // and the row that lacks the column
	for i, cells := range f.rows {
		want, err := predict(cells)
		switch refusal, refused := records[i]["refused"]; {
		case refused && (i < mustRead || !strings.Contains(string(refusal), "cell")):
			t.Errorf("%s is refused with %s", toJSON(cells), refusal)
		case refused:
		case err != nil || i >= mustRead && i < mustRefuse:
			t.Errorf("%s is not refused; predict says: %v", toJSON(cells), err)
		default:
			if _, err := difference(f, records[i], want); err != nil {
				t.Errorf("%s: %v", toJSON(cells), err)
			}
		}
	}
}
