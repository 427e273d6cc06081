package mostnet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

// invent draws a table to train on and one of 2,000 rows to score on, from a function that gives a row's cells.
func invent(t *testing.T, header string, rows int, row func(*rand.Rand) string) (training, fresh *table.Table) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(rows), 1))
	draw := func(rows int) *table.Table {
		lines := []string{header}
		for range rows {
			lines = append(lines, row(random))
		}
		reader, err := table.NewReader(strings.NewReader(strings.Join(lines, "\n")), "invented.csv", table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		drawn, err := reader.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		return drawn
	}
	return draw(rows), draw(2000)
}

// effectOf is a fixed, irregular number for each code, with a deviation of 1.
func effectOf(code int) float64 { return rand.New(rand.NewPCG(uint64(code), 9)).NormFloat64() }

func usesOf(m *mostnet.Model) string {
	var uses []string
	for _, column := range m.Summary().Columns {
		if column.Use != "" {
			uses = append(uses, column.Use)
		}
	}
	return strings.Join(uses, " ")
}

func TestEachColumnIsReadAsItsEffectNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		header, uses string
		rows         int
		rmse         float64 // a little above that with every column rightly read
		row          func(*rand.Rand) string
	}{
		"a line": {"a,b,y", "straight straight", 3000, 1.05, func(r *rand.Rand) string {
			a, b := r.NormFloat64(), r.NormFloat64()
			return fmt.Sprintf("%.3f,%.3f,%.3f", a, b, 2*a-b+r.NormFloat64())
		}},
		"spikes": {"gain,x,y", "curved straight", 3000, 1.1, func(r *rand.Rand) string {
			gain, x, spike := 1000*r.Float64(), r.NormFloat64(), 0.0
			if r.IntN(4) == 0 {
				gain, spike = float64(125+250*r.IntN(4)), 5
			}
			return fmt.Sprintf("%.2f,%.3f,%.3f", gain, x, spike+3*x+r.NormFloat64())
		}},
		"small whole codes": {"department,x,y", "codes straight", 1500, 1.3, func(r *rand.Rand) string {
			code, x := 1+r.IntN(60), r.NormFloat64()
			return fmt.Sprintf("%d,%.3f,%.3f", code, x, 10*effectOf(code)+3*x+r.NormFloat64())
		}},
		"800 postcodes": {"zip,x,y", "codes straight", 8000, 4, func(r *rand.Rand) string {
			code, x := r.IntN(800), r.NormFloat64()
			return fmt.Sprintf("%d,%.3f,%.3f", 10000+97*code, x, 10*effectOf(code)+3*x+3*r.NormFloat64())
		}},
		"tags": {"amenities,y", "words", 1000, 1.15, func(r *rand.Rand) string {
			tags, y := []string{}, r.NormFloat64()
			for i, tag := range strings.Fields("wifi parking pool garden lift balcony sauna gym pets aircon") {
				if r.IntN(3) == 0 {
					tags, y = append(tags, tag), y+5*effectOf(i)
				}
			}
			return fmt.Sprintf("%s,%.3f", strings.Join(tags, "|"), y)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.rows > 1500 {
				skipWhenShort(t)
			}
			training, fresh := invent(t, c.header, c.rows, c.row)
			m := train(t, training, mostnet.Options{})
			evaluation, err := m.Evaluate(fresh, nil)
			if err != nil {
				t.Fatal(err)
			}
			rmse, estimate := evaluation.Scores[0].Value, m.Summary().Estimate[0].Value
			if usesOf(m) != c.uses || rmse > c.rmse || math.Abs(math.Log(estimate/rmse)) > 0.15 {
				t.Errorf("the columns are %s, with an RMSE of %.3g and an estimate of %.3g", usesOf(m), rmse, estimate)
			}
		})
	}
}

func TestAUselessColumnIsDroppedRanksLastAndIsNotNeeded(t *testing.T) {
	training, fresh := invent(t, "noise,a,y", 1000, func(r *rand.Rand) string {
		a := r.NormFloat64()
		return fmt.Sprintf("%.3f,%.3f,%.3f", r.NormFloat64(), a, a+r.NormFloat64())
	})
	m := train(t, training, mostnet.Options{})
	if ranked := m.Importance(); usesOf(m) != "dropped straight" || len(ranked) != 2 || ranked[1].Column != "noise" {
		t.Fatalf("the columns are %s, and rank %v", usesOf(m), ranked)
	}
	without, err := table.New("rows", fresh.Columns[1])
	if err != nil {
		t.Fatal(err)
	}
	if _, err := m.Predict(without, mostnet.PredictOptions{}); err != nil {
		t.Error(err)
	}
}

// If the columns to keep were chosen from all the rows, some of 300 would seem to foretell 200 random targets.
func TestChoosingColumnsDoesNotFlatterTheEstimate(t *testing.T) {
	skipWhenShort(t)
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprint("x", i))
	}
	training, _ := invent(t, strings.Join(append(names, "y"), ","), 200, func(r *rand.Rand) string {
		cells := make([]string, len(names)+1)
		for i := range cells {
			cells[i] = fmt.Sprintf("%.2f", r.NormFloat64())
		}
		return strings.Join(cells, ",")
	})
	if estimate := train(t, training, mostnet.Options{}).Summary().Estimate[0]; estimate.Value < 0.98*estimate.Baseline {
		t.Errorf("the estimate is %.3g, and a constant gets %.3g", estimate.Value, estimate.Baseline)
	}
}

func TestALimitWithNoRoomForEveryColumnKeepsTheUsefulOnes(t *testing.T) {
	training, _ := invent(t, "a,agent,b,y", 600, func(r *rand.Rand) string {
		a, b := r.NormFloat64(), r.NormFloat64()
		return fmt.Sprintf("%.3f,L%d,%.3f,%.3f", a, r.IntN(40), b, a-b+0.3*r.NormFloat64())
	})
	s := train(t, training, mostnet.Options{Goal: mostnet.Goal{MaxParameters: 10}}).Summary()
	if s.Parameters > 10 || s.Estimate[0].Value > 0.35 {
		t.Errorf("%d parameters and an RMSE of %v, want at most 10 and about 0.3", s.Parameters, s.Estimate[0].Value)
	}
}

func TestTagsWithNoEffectAreNotNotedAsUnseen(t *testing.T) {
	const tags = 20
	training, fresh := invent(t, "extras,y", 600, func(r *rand.Rand) string {
		extras, y := fmt.Sprintf("tag%d", r.IntN(tags)), 0.3*r.NormFloat64()
		for r.IntN(2) == 0 {
			extras += fmt.Sprintf("|tag%d", r.IntN(tags))
		}
		if r.IntN(3) == 0 {
			extras, y = extras+"|pool", y+3
		}
		return fmt.Sprintf("%s,%.3f", extras, y)
	})
	m := train(t, training, mostnet.Options{Columns: mostnet.Columns{Text: []string{"extras"}}})
	if parameters := m.Summary().Parameters; parameters >= tags {
		t.Fatalf("%d parameters, so no tag was pruned", parameters)
	}
	answers := must(m.Predict(fresh, mostnet.PredictOptions{Notes: true}))(t)
	for row := range answers.Rows() {
		if note := answers.Columns[1].Text(row); note != "" {
			t.Fatalf("row %d has the note %q", row, note)
		}
	}
}

func TestCurvesCountTowardsTheLimitOnParameters(t *testing.T) {
	training, _ := invent(t, "a,b,y", 1200, func(r *rand.Rand) string {
		a, b := 10*r.Float64(), 10*r.Float64()
		return fmt.Sprintf("%.3f,%.3f,%.3f", a, b, math.Sin(2*a)+math.Mod(b, 3)+0.2*r.NormFloat64())
	})
	for _, limit := range []int{12, 30} {
		s := train(t, training, mostnet.Options{Goal: mostnet.Goal{MaxParameters: limit}}).Summary()
		if s.Parameters > limit || slices.ContainsFunc(s.Visited, func(c mostnet.Candidate) bool { return c.Parameters > limit }) {
			t.Errorf("%d parameters, or a candidate, past the limit of %d", s.Parameters, limit)
		}
	}
}
