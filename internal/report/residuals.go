package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
)

func residualFigures(bins model.Bins, target *objective.Target) []figure {
	const missTitle = "Actual minus predicted"
	inUnits := func(r model.Range, center float64) model.Range {
		return model.Range{Low: center + target.Scale*r.Low, High: center + target.Scale*r.High}
	}
	predicted := func(d *model.Density) axis {
		return numberAxis("Predicted "+rateName(target), inUnits(d.X, target.Center))
	}

	fit := densityChart(bins.Fit, predicted(bins.Fit), numberAxis("Actual "+rateName(target), inUnits(bins.Fit.Y, target.Center)))
	low, high := fit.X.over.Low, fit.X.over.High
	fit.guide("perfect", point{low, low}, point{high, high})

	misses := numberAxis(missTitle, inUnits(bins.Residuals.Y, 0))
	residuals := densityChart(bins.Residuals, predicted(bins.Residuals), misses)
	residuals.guide("no miss", point{residuals.X.over.Low, 0}, point{residuals.X.over.High, 0})
	return []figure{
		{Title: "Predicted against actual", Caption: "A stronger colour means more rows. Any far outliers are drawn at the edge.", Chart: fit},
		{Title: "Residuals", Caption: "An even band is healthy. A bend or a fan shows where the model does worse.", Chart: residuals},
		{Title: "Sizes of the misses", Caption: "The model guessed too high on the left of zero, and too low on the right.", Chart: histogram(&bins.Residuals.Grid, misses)},
	}
}

// edge is where the cell in place i of size begins.
func (a *axis) edge(i, size int) float64 { return a.over.At(float64(i) / float64(size)) }

func densityChart(d *model.Density, x, y axis) *chart {
	const faintest = 0.14
	c := &chart{X: x, Y: y}
	fullest := slices.Max(append([]float64{0}, d.Rows...))
	for i, cell := range d.Cells {
		column, row := cell%d.Size, cell/d.Size
		c.box("c0", point{x.edge(column, d.Size), y.edge(row, d.Size)}, point{x.edge(column+1, d.Size), y.edge(row+1, d.Size)},
			faintest+(1-faintest)*math.Pow(d.Rows[i]/fullest, 0.7))
	}
	return c
}

// histogram sums a grid along its rows, and lays the result along x.
func histogram(grid *model.Grid, x axis) *chart {
	shares, total := make([]float64, grid.Size), floats.Sum(grid.Rows)
	for i, cell := range grid.Cells {
		shares[cell/grid.Size] += grid.Rows[i] / total
	}
	c := &chart{X: x, Y: percentAxis("Share of rows", model.Range{High: min(1.08*slices.Max(shares), 1)})}
	const parts = 10 // of a bin, one of which is left as a gap
	for i, share := range shares {
		c.box("c0", point{x.edge(parts*i, parts*grid.Size), 0}, point{x.edge(parts*(i+1)-1, parts*grid.Size), share}, 0.85)
	}
	return c
}
