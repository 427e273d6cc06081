package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/words"
)

// A plottedNetwork is a network as the chart of loss against size shows it.
type plottedNetwork struct {
	model.Candidate
	fate                      string
	mean, margin              float64
	chosen, dropped, labelled bool
}

// intervalEnds gives the top and bottom of n's interval. A dropped network has none.
func (n *plottedNetwork) intervalEnds() (top, bottom point) {
	x := float64(n.Parameters)
	if n.dropped || n.margin == 0 {
		return point{x, n.mean}, point{x, n.mean}
	}
	return point{x, n.mean + n.margin}, point{x, max(n.mean-n.margin, 0)}
}

func bySize(a, b plottedNetwork) int { return a.Parameters - b.Parameters }

// meanAndMargin gives the mean of a value per fold, and half its 95% t interval.
func meanAndMargin(values []float64) (mean, margin float64) {
	folds := float64(len(values))
	if folds < 2 {
		return stat.Mean(values, nil), 0
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return mean, distuv.StudentsT{Sigma: 1, Nu: folds - 1}.Quantile(0.975) * stat.StdErr(deviation, folds)
}

// sizeChart takes networks in order of size, and what to call the chosen one.
func sizeChart(all []plottedNetwork, loss, winner string) *chart {
	c := &chart{
		X: logAxis("Parameters", extent(float64(all[0].Parameters), float64(all[len(all)-1].Parameters))),
		Y: lossAxis(loss, all),
	}
	at := func(n plottedNetwork) point { return point{float64(n.Parameters), n.mean} }
	var trend []point
	for _, n := range all {
		class, name := "c0", "up to one hidden layer"
		if len(n.Hidden) > 1 {
			class, name = "c3", "more layers"
		}
		switch {
		case n.chosen:
			class, name = "c1 chosen", winner
		case n.dropped:
			class, name = "quiet hollow", "dropped early"
		}
		top, bottom := n.intervalEnds()
		if top != bottom {
			c.line(class+" faint", top, bottom)
		}
		if !n.dropped && len(n.Hidden) < 2 {
			trend = append(trend, at(n))
		}
		if n.chosen {
			c.label("above chosen", top, layers(n.Hidden))
		}
		c.dot(class, at(n), fmt.Sprintf("%s: %s", model.Describe(n.Hidden), words.Number(n.mean)))
		c.key(class, name)
	}
	c.line("c0", trend...).Weight = 1
	for _, n := range all {
		if n.labelled && !n.chosen {
			top, bottom := n.intervalEnds()
			c.labelIfRoom(top, bottom, layers(n.Hidden))
		}
	}
	return c
}

// lossAxis is logarithmic when the worst network would otherwise flatten the rest.
func lossAxis(title string, all []plottedNetwork) axis {
	const wideRatio = 8
	var means, ends []float64
	for _, n := range all {
		top, bottom := n.intervalEnds()
		means, ends = append(means, n.mean), append(ends, top.y, bottom.y)
	}
	if middle := extent(means...); middle.Low > 0 && middle.High > wideRatio*middle.Low {
		return logAxis(title+", log scale", model.Range{Low: max(slices.Min(ends), middle.Low/3), High: slices.Max(ends)})
	}
	return numberAxis(title, roomFor(ends))
}

// roomFor leaves a margin around some errors, but not one that reaches below zero.
func roomFor(errors []float64) model.Range {
	room := padded(extent(errors...), 0.1)
	if slices.Min(errors) >= 0 {
		room.Low = max(room.Low, 0)
	}
	return room
}
