package drift_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/drift"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/table"
)

var full = flag.Bool("full", false, "run the simulations at full size, for some minutes")

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A population has columns of five kinds in turn: normal, skewed, counts with
// some blanks, a few labels, and a long tail of labels.
type population struct {
	columns int
	classes bool
}

const kinds = 5

var labelNames = func() (names []string) {
	for i := range 400 {
		names = append(names, fmt.Sprint("kind ", string(rune('a'+i/20)), string(rune('a'+i%20))))
	}
	return append(names, "novel")
}()

// cells is a column of numbers, or of labels as places in labelNames.
type cells struct {
	numbers []float64
	codes   []int32
}

func (p population) draw(random *rand.Rand, rows int) []cells {
	columns := make([]cells, p.columns)
	for i := range columns {
		c := &columns[i]
		for range rows {
			switch i % kinds {
			case 0:
				c.numbers = append(c.numbers, random.NormFloat64())
			case 1:
				c.numbers = append(c.numbers, 20*math.Exp(0.5*random.NormFloat64()))
			case 2:
				count := math.Floor(3 * random.ExpFloat64())
				if random.IntN(50) == 0 {
					count = math.NaN()
				}
				c.numbers = append(c.numbers, count)
			case 3:
				c.codes = append(c.codes, min(random.Int32N(4), random.Int32N(5)))
			default:
				c.codes = append(c.codes, min(int32(12*random.ExpFloat64()), 399))
			}
		}
	}
	return columns
}

func asTable(t testing.TB, columns []cells, more ...*table.Column) *table.Table {
	for i, c := range columns {
		if name := fmt.Sprint("x", i); c.codes == nil {
			more = append(more, table.Numbers(name, c.numbers))
		} else {
			more = append(more, table.Categories(name, c.codes, labelNames))
		}
	}
	return must(table.New("simulated", more...))(t)
}

func (p population) train(t testing.TB, random *rand.Rand, rows int) *mostnet.Model {
	columns, y := p.draw(random, rows), make([]float64, rows)
	options := mostnet.Options{Targets: []string{"y"}, Effort: "quick", Method: mostnet.Method{Hidden: []int{4}, Resampling: "3-fold"}}
	for row := range y {
		y[row] = 2*columns[0].numbers[row] + columns[1].numbers[row]/20 + float64(columns[3].codes[row]%2) + random.NormFloat64()
		if p.classes {
			y[row] = max(math.Copysign(1, y[row]-2), 0)
		}
	}
	return must(mostnet.Train(t.Context(), asTable(t, columns, table.Numbers("y", y)), options))(t)
}

// check streams so many fresh rows, after spoiling each chunk.
func (p population) check(t testing.TB, monitor *drift.Monitor, random *rand.Rand, rows int, spoil func([]cells)) *drift.Drift {
	const chunkRows = 5000
	stream := monitor.NewStream()
	for ; rows > 0; rows -= chunkRows {
		columns := p.draw(random, min(rows, chunkRows))
		spoil(columns)
		stream.Add(must(stream.Read(asTable(t, columns)))(t))
	}
	return stream.Result()
}

func monitorOf(m *mostnet.Model) *drift.Monitor {
	return drift.NewMonitor(predict.NewEngine(model.Of(m)))
}

func column(d *drift.Drift, name string) drift.Distribution {
	return d.Columns[slices.IndexFunc(d.Columns, func(c drift.Distribution) bool { return c.Name == name })]
}

func someRows(random *rand.Rand, rows int, share float64) []int {
	return random.Perm(rows)[:int(share*float64(rows))]
}

// faults spoil one column each, and give the kind of finding that should come first.
var faults = []struct {
	name, column, kind string
	spoil              func(*rand.Rand, []cells)
}{
	{"a stuck number", "x0", "stuck", func(_ *rand.Rand, c []cells) { c[0].numbers = slices.Repeat(c[0].numbers[:1], len(c[0].numbers)) }},
	{"a stuck label", "x3", "stuck", func(_ *rand.Rand, c []cells) { clear(c[3].codes) }},
	{"5% new blanks", "x1", "blanks", func(random *rand.Rand, c []cells) {
		for _, row := range someRows(random, len(c[1].numbers), 0.05) {
			c[1].numbers[row] = math.NaN()
		}
	}},
	{"5% new levels", "x3", "new-labels", func(random *rand.Rand, c []cells) {
		for _, row := range someRows(random, len(c[3].codes), 0.05) {
			c[3].codes[row] = int32(len(labelNames) - 1)
		}
	}},
	{"a scale of 1.5 about zero", "x0", "scale", func(_ *rand.Rand, c []cells) { floats.Scale(1.5, c[0].numbers) }},
	{"a scale of 1.5", "x1", "scale", func(_ *rand.Rand, c []cells) { floats.Scale(1.5, c[1].numbers) }},
}

// TestSimulations trains a model for each run or few, since with many new rows
// it is the luck of the training rows that decides whether an alarm is raised.
func TestSimulations(t *testing.T) {
	settings := []setting{{5, 600, 20, 2, 20_000, 20}, {200, 600, 1, 4, 10_000, 1}}
	if *full {
		settings = []setting{{5, 300, 100, 2, 1_000_000, 40}, {5, 5000, 40, 5, 1_000_000, 40}, {200, 1000, 8, 5, 1_000_000, 4}}
	} else if testing.Short() {
		t.Skip("the simulations take some seconds")
	}
	for _, s := range settings {
		t.Run(fmt.Sprint(s.columns, " columns"), s.simulate)
	}
}

// A setting gives each model some draws of 100 and of 1,000 rows, and the first few models one of many rows.
type setting struct{ columns, trainingRows, models, draws, manyRows, manyRuns int }

func (s setting) simulate(t *testing.T) {
	alarms, found, named := map[int]int{}, make([]int, len(faults)), make([]int, len(faults))
	runs := s.models * s.draws
	for seed := range s.models {
		p, random := population{s.columns, seed%2 == 1}, rand.New(rand.NewPCG(uint64(seed), uint64(s.columns)))
		monitor := monitorOf(p.train(t, random, s.trainingRows))
		sizes := slices.Repeat([]int{100}, s.draws)
		if seed < s.manyRuns {
			sizes = append(sizes, s.manyRows)
		}
		for _, rows := range sizes {
			if d := p.check(t, monitor, random, rows, func([]cells) {}); d.Drifted {
				alarms[rows]++
				t.Logf("a false alarm at %d rows: %s %s", rows, d.Columns[0].Describe(), d.Answers.Targets[0].Describe())
			}
		}
		for range s.draws {
			for i, fault := range faults {
				d := p.check(t, monitor, random, 1000, func(c []cells) { fault.spoil(random, c) })
				if c := column(d, fault.column); c.Drifted {
					found[i]++
					if c.Changes[0].Kind == fault.kind {
						named[i]++
					}
				}
			}
		}
	}
	t.Logf("%d columns, %d training rows: false alarms in %d of %d runs of 100 rows, and %d of %d of %d rows",
		s.columns, s.trainingRows, alarms[100], runs, alarms[s.manyRows], s.manyRuns, s.manyRows)
	if 20*alarms[100] > runs || 20*alarms[s.manyRows] > s.manyRuns {
		t.Error("that is more than 5%")
	}
	for i, fault := range faults {
		t.Logf("%s: found in %d of %d runs, and named rightly in %d", fault.name, found[i], runs, named[i])
		if 20*found[i] < 19*runs || 4*named[i] < 3*runs {
			t.Error("that is too few")
		}
	}
}
