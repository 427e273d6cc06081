package study

import (
	"slices"

	"github.com/mostnet/mostnet/search"
)

// summarise averages over the complete datasets.
func (s *Study) summarise() {
	complete := slices.DeleteFunc(slices.Clone(s.Datasets), func(d Searched) bool { return !d.Complete })
	s.Average = Average{Setting: s.Datasets[0].Setting, Strategies: []AverageStrategy{}, Groups: [][]string{}}
	if len(complete) == 0 {
		return
	}
	s.Average = average(complete, func(d Searched) Outcome { return d.Outcome })
	for setting := range complete[0].Sweep {
		s.Sweep = append(s.Sweep, average(complete, func(d Searched) Outcome { return d.Sweep[setting] }))
	}
}

func average(datasets []Searched, pick func(Searched) Outcome) Average {
	first, count := pick(datasets[0]), float64(len(datasets))
	mean := Average{Setting: first.Setting, Datasets: len(datasets), Strategies: make([]AverageStrategy, len(first.Strategies))}
	names, orders := make([]string, len(first.Strategies)), make([][]float64, len(first.Strategies))
	for _, dataset := range datasets {
		outcome := pick(dataset)
		mean.OptimalUnits += float64(search.Units(outcome.Optimal)) / count
		for i, strategy := range outcome.Strategies {
			names[i], orders[i] = strategy.Name, append(orders[i], float64(strategy.Order))
			m := &mean.Strategies[i]
			m.Name = strategy.Name
			m.Units += float64(search.Units(strategy.Hidden)) / count
			m.Order += float64(strategy.Order) / count
			m.Rank += strategy.Rank / count
			m.Visited += float64(strategy.Visited) / count
			if strategy.Order == 1 {
				m.Optimal++
			}
		}
	}
	mean.Groups = groups(names, orders, 1-first.Confidence)
	return mean
}
