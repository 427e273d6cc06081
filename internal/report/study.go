package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/internal/words"
)

// Study writes the page that sets each strategy against an exhaustive search.
func Study(w io.Writer, s *study.Study) error {
	ending, datasets := s.Outline()
	p := &page{
		Kind: "study report", Title: "Search strategies on " + datasetsTitle(datasets),
		Warnings: experimentWarnings(ending, datasets), Verdict: studyVerdict(s),
	}
	if s.Average.Datasets > 1 {
		p.add("Over all datasets", fmt.Sprintf("Means over %s, whose optimal networks average %s hidden units.",
			words.Counted(s.Average.Datasets, "dataset"), words.Tenths(s.Average.OptimalUnits)), averageFigures(s.Average)...)
	}
	if len(s.Sweep) > 0 {
		p.add("How the settings matter", "", sweepFigure(s.Sweep))
	}
	for _, dataset := range s.Datasets {
		if len(dataset.Architectures) > 0 {
			p.addDataset(dataset.Table, fmt.Sprintf("Of %s, the optimal one has %s.",
				words.Counted(len(dataset.Architectures), "network"), model.Describe(dataset.Optimal)),
				architectureFigure(&dataset), strategyFigure(&dataset))
		}
	}
	return p.write(w)
}

func studyVerdict(s *study.Study) []string {
	average := s.Average
	if average.Datasets == 0 || len(average.Strategies) == 0 {
		return []string{nothingFinished}
	}
	bestRank := slices.MinFunc(average.Strategies, func(a, b study.AverageStrategy) int { return cmp.Compare(a.Rank, b.Rank) })
	var tied []string
	for _, strategy := range average.Strategies {
		if strategy.Rank == bestRank.Rank && strategy.Name != bestRank.Name {
			tied = append(tied, strategy.Name)
		}
	}
	verdict := "The strategy " + bestRank.Name + " ranks best"
	if len(tied) > 0 {
		verdict += ", level with " + listed(tied)
	}
	if average.Datasets == 1 {
		verdict += fmt.Sprintf(". It tried %.0f of the networks, and ended on the one in place %.0f.", bestRank.Visited, bestRank.Order)
	} else {
		verdict += fmt.Sprintf(". It found the optimal network on %d of %d datasets, and tried %s networks on average.",
			bestRank.Optimal, average.Datasets, words.Tenths(bestRank.Visited))
	}
	return []string{
		verdict,
		"Every network was scored and put in order: a simpler one comes first unless a larger one is clearly better. " +
			"A strategy's order is the place of the network that it found, so 1 is optimal. " +
			"Its rank compares it with the other strategies, by order and then by networks tried.",
		fmt.Sprintf("Settings: preset %s, %s.", s.Preset, average.Describe()),
	}
}

func averageFigures(average study.Average) []figure {
	t := newTable(plain("Strategy"), numeral("Units"), numeral("Order"), numeral("Rank"), numeral("Tried"), numeral("Optima"))
	visited, orders := []float64{0}, []float64{1}
	for _, s := range average.Strategies {
		t.add(plain(s.Name), numeral(words.Tenths(s.Units)), numeral(words.Tenths(s.Order)), numeral(words.Tenths(s.Rank)), numeral(words.Tenths(s.Visited)), numeral(words.Thousands(s.Optimal)))
		visited, orders = append(visited, s.Visited), append(orders, s.Order)
	}
	c := &chart{
		X: numberAxis("Networks tried", model.Range{High: 1.15 * slices.Max(visited)}),
		Y: numberAxis("Order of the network found", model.Range{Low: 0, High: 1.15 * slices.Max(orders)}),
	}
	for i, s := range average.Strategies {
		c.dot(colour(i), point{s.Visited, s.Order}, s.Name)
		c.labelIfRoom(point{s.Visited, s.Order}, point{s.Visited, s.Order}, s.Name)
		c.key(colour(i), s.Name)
	}
	return []figure{
		{Title: "Result against effort", Caption: "Nearer the bottom left is better.", Chart: c},
		{Title: "Strategies", Caption: describeGroups("order", average.Groups), Table: t},
	}
}

func sweepFigure(sweep []study.Average) figure {
	t := &table{Class: "even", Head: []cell{plain("Setting"), numeral("Units")}}
	for _, s := range sweep[0].Strategies {
		t.Head = append(t.Head, numeral(s.Name))
	}
	for _, average := range sweep {
		cells := []cell{plain(average.Describe()), numeral(words.Tenths(average.OptimalUnits))}
		for _, s := range average.Strategies {
			cells = append(cells, cell{Text: words.Tenths(s.Order), Detail: "(" + words.Tenths(s.Rank) + ")", Class: "num"})
		}
		t.add(cells...)
	}
	return figure{
		Caption: "The optimal network's hidden units, and each strategy's order with its rank in brackets, as means over the datasets.",
		Width:   whole, Table: t.fold(12, "setting"),
	}
}

func architectureFigure(dataset *study.Searched) figure {
	all := make([]plottedNetwork, len(dataset.Architectures))
	for i, a := range dataset.Architectures {
		all[i] = plottedNetwork{
			Candidate: model.Candidate{Hidden: a.Hidden, Parameters: a.Parameters}, mean: a.Error, chosen: slices.Equal(a.Hidden, dataset.Optimal),
			labelled: slices.ContainsFunc(dataset.Strategies, func(s study.Strategy) bool { return slices.Equal(s.Hidden, a.Hidden) }),
		}
		if len(a.Losses) > 0 && (len(a.Hidden) < 2 || all[i].chosen) {
			_, all[i].margin = meanAndMargin(a.Losses)
		}
	}
	return figure{
		Title: "Error against size", Caption: "Each dot is a network. Those that a strategy found are labelled with their hidden units. Any bars are 95% intervals over the folds.",
		Chart: sizeChart(slices.SortedStableFunc(slices.Values(all), bySize), lossTitle(dataset.Loss, dataset.Criterion), "optimal"),
	}
}

func strategyFigure(dataset *study.Searched) figure {
	t := newTable(plain("Strategy"), plain("Units"), numeral("Order"), numeral("Rank"), numeral("Tried"), numeral("Error"))
	for _, s := range dataset.Strategies {
		t.addMarked(s.Order == 1, plain(s.Name), plain(layers(s.Hidden)), numeral(words.Thousands(s.Order)), numeral(words.Tenths(s.Rank)),
			numeral(words.Thousands(s.Visited)), numeral(words.Number(s.Error)))
	}
	return figure{
		Title: "Where each strategy ended", Table: t,
		Caption: "Errors are on the folds that made the choice, so a little optimistic. " + describeGroups("error", dataset.Groups),
	}
}
