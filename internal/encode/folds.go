package encode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/table"
)

// chooseFolds settles the validation scheme: ordered if the rows have a time
// order, else grouped if they belong to individuals or are copies, else random.
func (a *analyser) chooseFolds() error {
	a.Layout = resample.Layout{Rows: a.Rows}
	if i := slices.IndexFunc(a.targets, func(v *variable) bool { return v.labels != nil }); i >= 0 {
		a.Layout.Strata = a.targets[i].labels.codes
	}
	group := a.groupColumn()
	time, err := a.orderColumn(group)
	if err != nil {
		return err
	}
	copies, hasCopies := a.findCopies()
	switch {
	case time != nil:
		if hasCopies && !time.isInput() {
			a.Layout.Groups = copies.groups() // otherwise copies share a time, and so a side
		}
		a.orderBy(time, group)
		return nil
	case group != nil:
		if len(group.individuals.counts) < 2 {
			return a.errorf("column %s cannot group the folds, as it has fewer than 2 values", table.Quote(group.Name))
		}
		a.groupBy(group)
		if hasCopies {
			a.Layout.Groups = joinCopies(a.Layout.Groups, copies)
		}
	case hasCopies:
		a.Layout.Groups = copies.groups()
		if float64(a.DistinctRows) < nearlyAll*float64(a.Rows) {
			a.Scheme = Grouped
		}
	}
	if hasCopies {
		a.notef("The %d rows hold %d distinct rows. Copies share a fold, so that memorising them earns nothing; "+
			"--split random undoes this.", a.Rows, a.DistinctRows)
	}
	return nil
}

// groupColumn is the column that was asked for, or else the repeating identifier with the largest groups.
func (a *analyser) groupColumn() *variable {
	if asked := a.where(func(v *variable) bool { return v.Role == Group }); len(asked) > 0 {
		return asked[0]
	}
	repeating := a.where(func(v *variable) bool { return v.individuals != nil })
	if len(repeating) == 0 || a.options.RandomSplit {
		return nil
	}
	return slices.MinFunc(repeating, func(x, y *variable) int {
		return cmp.Compare(len(x.individuals.counts), len(y.individuals.counts))
	})
}

// orderColumn is the column that was asked for, or else the one that the rules find.
func (a *analyser) orderColumn(group *variable) (*variable, error) {
	o := a.options
	if o.OrderBy != "" {
		return a.readOrder(o.OrderBy)
	}
	if o.RandomSplit || o.Group != "" || o.Like != nil {
		return nil, nil
	}
	var individuals *partition
	if group != nil {
		individuals = group.individuals
	}
	time := a.findOrder(individuals)
	if time == nil || individuals != nil {
		return time, nil
	}
	swept := a.sweptInput(time)
	if swept == nil {
		return time, nil
	}
	if !time.wish.keep {
		time.leaveOut(fmt.Sprintf("it only tracks %s, and explains nothing more", table.Quote(swept.Name)))
	}
	a.notef("%s moves steadily with %s, and time explains nothing more, so the rows are not treated as a time series; "+
		"--order-by %s validates on later rows.", table.Quote(swept.Name), table.Quote(time.Name), table.Quote(time.Name))
	return nil, nil
}

func (a *analyser) orderBy(time, group *variable) {
	a.Scheme, a.OrderColumn, a.Layout.Times = Ordered, time.Name, time.numbers
	time.isTime = true
	a.dropPassingTrend(time)
	a.notef("The rows are ordered in time by %s, so validation rows come after their training rows; "+
		"--split random undoes this.", table.Quote(time.Name))
	if group != nil {
		a.notef("%s identifies who or what each row is about. It is not an input, and does not group the folds, "+
			"since they follow time; --group without --order-by validates on unseen ones instead.", table.Quote(group.Name))
	}
}

func (a *analyser) groupBy(group *variable) {
	a.Scheme, a.Layout.Groups = Grouped, group.individuals.groups()
	if group.Role != Group {
		group.Role = Group
		group.Reason = fmt.Sprintf("an identifier with %d values that repeat, so it groups the folds "+
			"(--split random undoes this; --categorical makes it an input)", len(group.individuals.counts))
	}
	a.notef("Rows that share a value of %s share a fold, so the score is for ones not seen in training. It is not an input. "+
		"--split random undoes the grouping, and --categorical makes it an input.", table.Quote(group.Name))
}
