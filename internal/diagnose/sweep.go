package diagnose

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	sweepPoints  = 17
	sweepLevels  = 10   // the commonest
	sweepTail    = 0.02 // the share of rows left off each end of a range
	quantileRows = 256
)

// A sweep is the values that a response sets a column to.
type sweep struct {
	model.Response
	offset   int         // the first of the column's inputs that is set
	settings [][]float32 // the inputs from there on, for each value
}

// A column is one feature's cells, and a sample of rows.
type column struct {
	feature.Cells
	rows []int32
}

// sweeps gives one sweep of a column, and one more for each cycle of a date:
// moving them together would alias a weekly cycle into the trend.
func sweeps(f feature.Feature, c column) []sweep {
	if f.Words != nil || f.Width() == 0 {
		return nil
	}
	encoder := feature.NewEncoder(feature.Transform{f})
	if f.Category != nil {
		s := sweep{Response: model.Response{Levels: commonLevels(f.Category, c)}}
		for _, level := range s.Levels {
			inputs := make([]float32, f.Width())
			encoder.Row(nil, f.Category.Levels[level:level+1], inputs)
			s.settings = append(s.settings, inputs)
		}
		return []sweep{s}
	}

	across := func(over model.Range, period float64, offset, width int) sweep {
		s := sweep{Response: model.Response{Over: &over, Period: period}, offset: offset}
		for point := range sweepPoints {
			inputs := make([]float32, f.Width())
			encoder.Row([]float64{over.At(float64(point) / (sweepPoints - 1))}, nil, inputs)
			s.settings = append(s.settings, inputs[offset:offset+width])
		}
		return s
	}
	var all []sweep
	number, offset := f.Number, 0
	if !number.NoValue {
		values := 1
		if number.Curve != nil {
			values = number.Curve.Width
		}
		width := values
		if len(number.Periods) == 0 {
			width = f.Width() // which clears the flag of a missing cell too
		}
		if over := usualRange(f, c); over.Low < over.High {
			all = append(all, across(over, 0, 0, width))
		}
		offset += values
	}
	for i, period := range number.Periods {
		all = append(all, across(model.Range{High: period}, period, offset+2*i, 2))
	}
	return all
}

func commonLevels(category *feature.Category, c column) []int {
	if len(category.Levels) <= sweepLevels {
		return order.UpTo(len(category.Levels))
	}
	counts := make([]float64, len(category.Levels))
	sample := feature.Cells{Codes: resample.Gather(c.Codes, c.rows), Levels: c.Levels}
	for _, level := range category.LevelNumbers(sample) {
		if level >= 0 {
			counts[level]++
		}
	}
	return order.Largest(counts, sweepLevels)
}

// usualRange covers nearly all of a column's cells, with its ends rounded. It
// covers every date, since ordered folds never hold out the early ones.
func usualRange(f feature.Feature, c column) model.Range {
	number := f.Number
	cells := slices.DeleteFunc(resample.Gather(c.Numbers, c.rows[:min(len(c.rows), quantileRows)]), math.IsNaN)
	slices.Sort(cells)
	var low, high float64
	if tail := int(sweepTail * float64(len(cells))); len(cells) > 0 {
		low, high = cells[tail], cells[len(cells)-1-tail]
	}
	if low >= high || f.HoldsDates() {
		low, high = number.Min, number.Max
	}
	if low >= high {
		return model.Range{}
	}
	const float64Digits = 17
	size := max(-low, high) / (high/2 - low/2)
	digits := 2 + int(min(math.Ceil(math.Log10(size)), float64Digits))
	return model.Range{Low: words.Significant(low, digits), High: words.Significant(high, digits)}
}
