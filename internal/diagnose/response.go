package diagnose

import (
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/program"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	leadingColumns = 6
	mostColumns    = 60
	leadingClasses = 4 // of many, those whose probability moves most
	// A response averages over this share of the sampled rows, within these bounds.
	rowsPerAveraged = 16
	minAveraged     = 64
	maxAveraged     = 256
)

// responses gives the final model's partial dependence on the most important
// columns. rows is a random sample in random order.
func responses(m *model.Model, data *network.Data, cells []feature.Cells, ranked []int, rows []int32) []model.Response {
	averaged := rows[:min(max(len(rows)/rowsPerAveraged, minAveraged), maxAveraged)]
	probes, tails := make([]*probe, len(m.Networks)), make([]*network.Predictor, len(m.Networks))
	for i := range m.Networks {
		probes[i] = newProbe(&m.Networks[i], data, averaged)
		tails[i] = network.NewPredictor(probes[i].tail)
	}
	starts, width := m.Transform.Starts(), m.Networks[0].Outputs()
	outputs := make([]float32, len(averaged)*width)
	weight := 1 / float32(len(averaged)*len(probes))
	answers := program.Answers(m.Targets)
	var all []model.Response
	var sums []float32
	for _, f := range drawnColumns(m.Transform, ranked) {
		c := column{Cells: cells[f], rows: rows, typical: m.Typical[starts[f]:starts[f+1]]}
		c.reach = func(change []float32) float64 { return probes[0].reach(starts[f], change) }
		for _, s := range sweeps(m.Transform[f], c) {
			means := make([]float32, len(s.settings)*width)
			for point, setting := range s.settings {
				for member, p := range probes {
					sums = p.appendSums(sums[:0], starts[f]+s.offset, func(int) []float32 { return setting })
					tails[member].Rows(sums, outputs)
					standardise(answers, outputs)
					for i, output := range outputs {
						means[point*width+i%width] += weight * output
					}
				}
			}
			s.Feature, s.Lines = f, lines(m.Targets, means)
			all = append(all, s.finished())
		}
	}
	return all
}

// drawnColumns picks the leading columns, and the others that have a learned table, in order of importance.
func drawnColumns(transform feature.Transform, ranked []int) (drawn []int) {
	for place, f := range ranked {
		if place < leadingColumns || transform[f].Learned() != nil && len(drawn) < mostColumns {
			drawn = append(drawn, f)
		}
	}
	return drawn
}

// standardise puts each numeric output through its link and floor, which must come before any averaging.
func standardise(answers []program.Answer, outputs []float32) {
	for i := range answers {
		for at := answers[i].At; answers[i].Classes == nil && at < len(outputs); at += answers[len(answers)-1].End() {
			outputs[at] = float32(standardised(&answers[i].Target, outputs[at]))
		}
	}
}

// lines turns the mean outputs at each point into a line per number or class.
func lines(targets []objective.Target, means []float32) []model.Line {
	var all []model.Line
	for t, o := range decide(targets, means) {
		each := make([]model.Line, targets[t].Width())
		swings := make([]float64, len(each))
		for class := range each {
			values := slices.Clone(o.Answers)
			if len(o.Classes) > 0 {
				for point := range values {
					values[point] = float64(o.Probabilities[point*len(o.Classes)+class])
				}
			}
			each[class] = model.Line{Target: t, Class: class, Values: values}
			swings[class] = slices.Max(values) - slices.Min(values)
		}
		shown := order.UpTo(len(each))
		if len(each) == 2 {
			shown = []int{o.Positive}
		} else if len(each) > fewClasses {
			shown = order.Largest(swings, leadingClasses)
		}
		for _, class := range shown {
			for point, value := range each[class].Values {
				each[class].Values[point] = words.Significant(value, 4)
			}
			all = append(all, each[class])
		}
	}
	return all
}
