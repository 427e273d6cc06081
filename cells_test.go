package mostnet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

func readCSV(t testing.TB, text string) *table.Table {
	t.Helper()
	return must(must(table.NewReader(strings.NewReader(text), "rows", table.Options{}))(t).ReadAll())(t)
}

// lines writes a table of columns x, z and y, given each row's x and its share of y.
func lines(rows int, cell func(row int, random *rand.Rand) (x string, y float64)) string {
	random, text := rand.New(rand.NewPCG(1, 2)), "x,z,y\n"
	for row := range rows {
		x, y := cell(row, random)
		z := random.NormFloat64()
		text += fmt.Sprintf("%s,%.3f,%.3f\n", x, z, y+0.3*z+0.05*random.NormFloat64())
	}
	return text
}

// uniform makes y follow an x between low and high, which is written in a format.
func uniform(format string, low, high float64) string {
	return lines(200, func(_ int, random *rand.Rand) (string, float64) {
		share := random.Float64()
		return fmt.Sprintf(format, low+share*(high-low)), 5 * share
	})
}

func rowsOf(cells string) string { return "x,z\n" + strings.ReplaceAll(cells, "|", ",0\n") + ",0\n" }

func TestCellsAreBroughtToTheFormOfTraining(t *testing.T) {
	skipWhenShort(t)
	bits := func(spellings ...string) string {
		return lines(200, func(_ int, random *rand.Rand) (string, float64) {
			i := random.IntN(len(spellings))
			return spellings[i], float64(i % 2)
		})
	}
	clocks := lines(200, func(_ int, random *rand.Rand) (string, float64) {
		hour := 8 + random.IntN(10)
		return fmt.Sprintf("%d:%02d", hour, random.IntN(60)), float64(hour)
	})
	for _, c := range []struct{ training, given, means, warning string }{
		{uniform("%.1f%%", 0, 30), "0.166|0.145|0.02|0.29|0.1|0", "0.166%|0.145%|0.02%|0.29%|0.1%|0%", "taken as they stand"},
		{uniform("%.1f%%", 0, 30), "16.6|0.2|0.1|0.05|0.15|0.25", "16.6%|0.2%|0.1%|0.05%|0.15%|0.25%", ""},
		{uniform("%.1f%%", 0, 30), "0.2", "0.2%", "taken as they stand"},
		{uniform("%.1f%%", 10, 30), "0.166|20%", "16.6%|20%", "0.25 was read as 25%"},
		{clocks, "0.5", "12:00", "06:00"},
		{uniform("%.3f", 0, 0.3), "16.5%|0.1", "0.165|0.1", `from "%" to "fraction"`},
		{uniform("%.1f", 0, 30), "16.6%", "16.6", ""},
		{uniform("%.1f kg", 0, 30), "10 lb|12", "4.5359237 kg|12 kg", `from "lb" to "kg"`},
		{uniform("%.1f °C", 0, 30), "68 °F", "20", `from "°F" to "°C"`},
		{uniform("$%.2f", 0, 30), "USD 12", "12", ""},
		{clocks, "1:30 pm|43200", "13:30|12:00", ""},
		{bits("False", "True"), "1|0|yes|N", "True|False|True|False", ""},
		{bits("0", "1"), "True|false|1|Y|NA", "1|0|1|1|", "missing"},
		{bits("No", "Yes", "N", "Y", "false", "true"), "Y|true|1|N|FALSE", "Yes|Yes|Yes|No|No", ""},
	} {
		m := train(t, readCSV(t, c.training), mostnet.Options{})
		got := must(m.Predict(readCSV(t, rowsOf(c.given)), mostnet.PredictOptions{}))(t)
		sameCells(t, got.Columns[0], must(m.Predict(readCSV(t, rowsOf(c.means)), mostnet.PredictOptions{}))(t).Columns[0])
		if said := strings.Join(got.Notes, "\n"); !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%s: warned %q, want %q", c.given, said, c.warning)
		}
	}
}

func TestAUnitThatCannotBeConvertedIsRefused(t *testing.T) {
	for format, given := range map[string]string{"$%.2f": "5|€12", "%.1f kg": "5|12 m", "%.1f%%": "5|$12", "%.1f": "5|true"} {
		m := train(t, readCSV(t, uniform(format, 0, 30)), mostnet.Options{})
		if _, err := m.Predict(readCSV(t, rowsOf(given)), mostnet.PredictOptions{}); err == nil || !strings.Contains(err.Error(), `line 3, column "x"`) {
			t.Errorf("%s after %s: got %v", given, format, err)
		}
	}
}

func TestMixedBooleansTrainAsCleanOnesDo(t *testing.T) {
	answers := func(spell func(row int, truth bool) string) *table.Table {
		random, text := rand.New(rand.NewPCG(3, 4)), "x,z,y\n"
		for row := range 300 {
			x, z := random.IntN(2), random.NormFloat64()
			text += fmt.Sprintf("%s,%.3f,%s\n", spell(row, x == 1), z, spell(row, float64(x)+z+random.NormFloat64() > 0.5))
		}
		return must(train(t, readCSV(t, text), mostnet.Options{}).Predict(readCSV(t, text), mostnet.PredictOptions{Probabilities: true}))(t)
	}
	speller := func(pairs ...[2]string) func(int, bool) string {
		return func(row int, truth bool) string {
			if truth {
				return pairs[row%len(pairs)][1]
			}
			return pairs[row%len(pairs)][0]
		}
	}
	words := [2]string{"No", "Yes"}
	clean, mixed := answers(speller(words)), answers(speller(words, words, [2]string{"N", "Y"}, [2]string{"0", "1"}, [2]string{"false", "true"}))
	if !slices.Equal(mixed.Names(), clean.Names()) {
		t.Fatalf("got %q, want %q", mixed.Names(), clean.Names())
	}
	for i, column := range clean.Columns {
		sameCells(t, mixed.Columns[i], column)
	}
}

func TestCodesThatOnlyLookBooleanStayApart(t *testing.T) {
	for _, codes := range [][]string{{"F", "N", "T"}, {"F", "M", "N", "T", "Y"}, {"0", "1", "2", "no"}} {
		text := lines(200, func(_ int, random *rand.Rand) (string, float64) {
			i := random.IntN(len(codes))
			return codes[i], float64(i)
		})
		if got := train(t, readCSV(t, text), mostnet.Options{}).Inputs()[0].Levels; !slices.Equal(got, codes) {
			t.Errorf("got levels %q, want %q", got, codes)
		}
	}
}

func TestTruthIsReadInTheFormOfTraining(t *testing.T) {
	write := func(spell func(y float64) string) *table.Table {
		random, text := rand.New(rand.NewPCG(5, 6)), "x,y\n"
		for range 200 {
			x := random.Float64()
			text += fmt.Sprintf("%.3f,%s\n", x, spell(math.Round(100+200*x+20*random.NormFloat64())))
		}
		return readCSV(t, text)
	}
	for name, spell := range map[string][2]func(float64) string{
		"percent": {func(y float64) string { return fmt.Sprint(y/10, "%") }, func(y float64) string { return fmt.Sprint(y / 10) }},
		"mass":    {func(y float64) string { return fmt.Sprint(y/10, " kg") }, func(y float64) string { return fmt.Sprint(y*100, " g") }},
		"boolean": {func(y float64) string { return fmt.Sprint(y > 200) }, func(y float64) string { return map[bool]string{false: "0", true: "1"}[y > 200] }},
	} {
		m := train(t, write(spell[0]), mostnet.Options{})
		got, want := must(m.Evaluate(write(spell[1]), nil))(t).Scores[0], must(m.Evaluate(write(spell[0]), nil))(t).Scores[0]
		if math.Abs(got.Value-want.Value) > 1e-9 {
			t.Errorf("%s: scores %v, want %v", name, got.Value, want.Value)
		}
	}
}

func TestADatePastItsRangeIsNoted(t *testing.T) {
	m := train(t, readCSV(t, lines(200, func(row int, _ *rand.Rand) (string, float64) {
		day := row * 7 % 10
		return time.Date(2024, 5, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), float64(day)
	})), mostnet.Options{})
	answers := must(m.Predict(readCSV(t, rowsOf("2024-05-10|2024-05-11|2024-04-30")), mostnet.PredictOptions{Notes: true}))(t)
	for row, want := range []string{"", "x: after training ended on 2024-05-10", "x: before training began on 2024-05-01"} {
		if got := answers.Columns[1].Text(row); got != want {
			t.Errorf("row %d is noted %q, want %q", row, got, want)
		}
	}
	if len(answers.Notes) != 1 || !strings.Contains(answers.Notes[0], "2024-05-01 to 2024-05-10, in 2 rows") {
		t.Errorf("warned %q", answers.Notes)
	}
}

func TestAnInputThatSpansDecadesIsLearnt(t *testing.T) {
	skipWhenShort(t)
	for _, zeros := range []float64{0, 0.1} {
		data := readCSV(t, lines(600, func(_ int, random *rand.Rand) (string, float64) {
			power := 7*random.Float64() - 4
			if random.Float64() < zeros {
				return "0", -4
			}
			return fmt.Sprintf("%.4g", math.Pow(10, power)), power
		}))
		if rmse := train(t, data, mostnet.Options{}).Summary().Estimate[0].Value; rmse > 0.09 {
			t.Errorf("with a share of %v zeros, the RMSE is %v where the noise is 0.05", zeros, rmse)
		}
	}
}

func TestEveryRowGetsOneAnswer(t *testing.T) {
	m := train(t, readCSV(t, uniform("%.1f", 0, 30)), mostnet.Options{})
	for want, rows := range map[int]*table.Table{0: must(table.ParseJSON("rows", []byte("[]")))(t), 3: readCSV(t, "x,z\n1,0\n,\n\n2,0\n,\n")} {
		if got := must(m.Predict(rows, mostnet.PredictOptions{Keys: []string{"x"}, Notes: true}))(t).Rows(); got != want {
			t.Errorf("%d answers, want %d", got, want)
		}
	}
}
