package mostnet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

func TestABlankLabelIsTypicalThoughRareOnesAreNot(t *testing.T) {
	const rows, towns, hamletPrice = 1200, 30, 40
	random := rand.New(rand.NewPCG(1, 2))
	places, prices := make([]string, rows), make([]float64, rows)
	for row := range rows {
		places[row], prices[row] = fmt.Sprint("town ", row%towns), float64(row%towns)/3
		if row%19 == 0 {
			places[row], prices[row] = fmt.Sprint("hamlet ", row), hamletPrice
		}
		prices[row] += random.NormFloat64()
	}
	data := must(table.New("homes", table.Texts("place", places), table.Numbers("y", prices)))(t)
	m := train(t, data, mostnet.Options{Columns: mostnet.Columns{Categorical: []string{"place"}, RandomSplit: true}})

	asked := must(table.New("new", table.Texts("place", []string{"", "another hamlet"})))(t)
	answers := numbers(t, must(m.Predict(asked, mostnet.PredictOptions{}))(t), "y")
	if mean := stat.Mean(prices, nil); math.Abs(answers[0]-mean) > 2 || math.Abs(answers[1]-hamletPrice) > 2 {
		t.Errorf("a blank gets %.1f, where the mean is %.1f; a new hamlet gets %.1f, where the others cost %d", answers[0], mean, answers[1], hamletPrice)
	}
}

func TestABlankOrUnseenLabelAmongAFewIsTypical(t *testing.T) {
	const rows = 1000
	random := rand.New(rand.NewPCG(1, 2))
	grades, prices := make([]string, rows), make([]float64, rows)
	for row := range rows {
		grades[row], prices[row] = "plain", 10
		if grade := row % 40; grade < 4 {
			grades[row], prices[row] = fmt.Sprint("fine ", grade), 50
		}
		prices[row] += 3 * random.NormFloat64()
	}
	data := must(table.New("stones", table.Texts("grade", grades), table.Numbers("y", prices)))(t)
	m := train(t, data, mostnet.Options{Columns: mostnet.Columns{RandomSplit: true}, Method: mostnet.Method{Hidden: []int{0}}})

	asked := must(table.New("new", table.Texts("grade", []string{"", "odd", "plain", "fine 0"})))(t)
	answers := numbers(t, must(m.Predict(asked, mostnet.PredictOptions{}))(t), "y")
	for i, want := range []float64{14, 14, 10, 50} {
		if math.Abs(answers[i]-want) > 2 {
			t.Errorf("row %d gets %.1f, not about %g", i, answers[i], want)
		}
	}
}

// Each way of encoding labels has its own meaning for a cell that sets no input.
func TestABlankLabelGetsItsColumnsAverageEffect(t *testing.T) {
	const rows = 1000
	for name, hidden := range map[string][]int{"additive": {0}, "hidden layer": {3}, "searched": nil} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			kinds, views, roofs, prices := make([]string, rows), make([]string, rows), make([]string, rows), make([]float64, rows)
			for row := range rows {
				kind, roof := random.IntN(3), random.IntN(3)
				kinds[row], views[row], roofs[row] = fmt.Sprint("kind ", kind), "street", fmt.Sprint("roof ", roof)
				prices[row] = float64(10*kind+20*roof) + 3*random.NormFloat64()
				switch {
				case row%100 == 0:
					kinds[row], prices[row] = fmt.Sprint("castle ", row), prices[row]+60
				case row%100 == 1:
					roofs[row], prices[row] = fmt.Sprint("dome ", row), prices[row]+60
				case row%25 == 2:
					views[row], prices[row] = "sea", prices[row]+50
				}
			}
			data := must(table.New("homes", table.Texts("kind", kinds), table.Texts("view", views), table.Texts("roof", roofs), table.Numbers("y", prices)))(t)
			m := train(t, data, mostnet.Options{Columns: mostnet.Columns{RandomSplit: true}, Method: mostnet.Method{Hidden: hidden}})

			asked := must(table.New("new",
				table.Texts("kind", []string{"kind 0", "kind 2", "kind 1", "", "kind 1", "kind 1", "kind 1"}),
				table.Texts("view", []string{"street", "street", "sea", "street", "", "yard", "street"}),
				table.Texts("roof", []string{"roof 0", "roof 2", "roof 1", "roof 1", "roof 1", "roof 1", ""})))(t)
			answers := numbers(t, must(m.Predict(asked, mostnet.PredictOptions{}))(t), "y")
			for i, want := range []float64{0, 60, 80, 30.6, 32, 32, 30.6} {
				if math.Abs(answers[i]-want) > 4 {
					t.Errorf("row %d gets %.1f, not about %g", i, answers[i], want)
				}
			}
		})
	}
}
