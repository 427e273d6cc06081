package infer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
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
	defer a.noteAgeingDates()
	copies, differing, hasCopies := a.findCopies()
	resaved := time != nil && differing == time && group == nil && a.options.OrderBy == ""
	if resaved && 2*len(copies.counts) <= a.Rows && !copies.inBlocks() {
		time = nil // the same rows were saved again and again, so later rows would be nothing new
	}
	switch {
	case time != nil:
		if hasCopies && (resaved || differing == nil && !time.isInput()) {
			a.Layout.Groups = copies.groups() // otherwise copies share a time, and so a side
		}
		a.orderBy(time, group)
		return nil
	case group == nil && !hasCopies && a.followsFileOrder():
		a.orderByPlace()
	case group != nil:
		if len(group.individuals.counts) < 2 {
			return a.errorf("column %s cannot group the folds, as it has fewer than 2 values", words.Quote(group.Name))
		}
		a.groupBy(group)
		if hasCopies {
			a.Layout.Groups = joinCopies(a.Layout.Groups, copies)
		}
	case hasCopies:
		a.Layout.Groups = copies.groups()
		if float64(len(copies.counts)) < nearlyAll*float64(a.Rows) {
			a.Scheme = Grouped
		}
	}
	if hasCopies {
		apart := ""
		if differing != nil {
			apart = ", apart from " + words.Quote(differing.Name)
		}
		a.notef("The %d rows hold %d distinct rows%s. Copies share a fold, so that memorising them earns nothing; "+
			"--split random undoes this.", a.Rows, len(copies.counts), apart)
	}
	return nil
}

// groupColumn is the column that was asked for, or else the repeating identifier with the largest groups.
func (a *analyser) groupColumn() *variable {
	if asked := a.where(func(v *variable) bool { return v.Role == feature.Group }); len(asked) > 0 {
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
		if slices.ContainsFunc(a.targets, func(target *variable) bool { return a.fixedFor(*individuals, target) }) {
			return nil, nil // earlier rows would give away the answer to later ones
		}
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
		time.leaveOut(fmt.Sprintf("it only tracks %s, and explains nothing more", words.Quote(swept.Name)))
	}
	a.notef("%s moves steadily with %s, and time explains nothing more, so the rows are not treated as a time series; "+
		"--order-by %s validates on later rows.", words.Quote(swept.Name), words.Quote(time.Name), words.Quote(time.Name))
	return nil, nil
}

func (a *analyser) orderBy(time, group *variable) {
	a.Scheme, a.OrderColumn, a.Layout.Times = Ordered, time.Name, time.numbers
	time.isTime = true
	a.dropPassingTrend(time)
	a.followTrend(time)
	a.notef("The rows are ordered in time by %s, so validation rows come after their training rows; "+
		"--split random undoes this.", words.Quote(time.Name))
	if group != nil {
		a.notef("%s identifies who or what each row is about. It is not an input, and does not group the folds, "+
			"since they follow time; --group without --order-by validates on unseen ones instead. "+
			"If new rows will be about the same ones, --categorical %[1]s makes it an input.", words.Quote(group.Name))
	}
}

// followsFileOrder reports whether the rows' places must stand in for a time.
func (a *analyser) followsFileOrder() bool {
	o := a.options
	if o.Like != nil {
		return !o.RandomSplit && o.Like.Scheme == Ordered
	}
	return !o.RandomSplit && !a.literal && a.wandersDownTheFile()
}

func (a *analyser) orderByPlace() {
	a.Scheme, a.Layout.Times = Ordered, make([]float64, a.Rows)
	for row := range a.Layout.Times {
		a.Layout.Times[row] = float64(row)
	}
	a.notef("The target drifts down the file, as in a log, so validation rows come after their training rows; " +
		"--split random undoes this.")
}

func (a *analyser) groupBy(group *variable) {
	a.Scheme, a.Layout.Groups = Grouped, group.individuals.groups()
	if group.Role != feature.Group {
		group.Role = feature.Group
		group.Reason = fmt.Sprintf("an identifier with %d values that repeat, so it groups the folds "+
			"(--split random undoes this; --categorical makes it an input)", len(group.individuals.counts))
	}
	a.notef("Rows that share a value of %s share a fold, so the score is for ones not seen in training. It is not an input. "+
		"--split random undoes the grouping, and --categorical makes it an input.", words.Quote(group.Name))
}
