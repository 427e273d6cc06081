package infer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// readTargets finishes reading the targets, now that the rows are chosen.
func (a *analyser) readTargets() error {
	for _, v := range a.targets {
		if missing := v.Missing; a.Kept != nil {
			if err := a.readTarget(v); err != nil {
				return err
			}
			v.Missing = missing
		}
		if v.labels != nil {
			if v.labels.levels[0] != feature.Unticked { // which stays first, so that a tick is the positive class
				v.labels = v.labels.foldCase(a.sample, a.numericColumns).sorted()
			}
			v.labels.markers = 0 // any that are left are classes
		}
		if v.labels != nil && len(v.labels.levels) == 1 || v.labels == nil && v.lowest == v.highest {
			return a.errorf("the target %s is %s in every row that has a value, and learning needs at least two different values",
				words.Quote(v.Name), words.Quote(v.cells.Text(0)))
		}
	}
	return nil
}

// numericColumns reads the plain numeric columns ahead of their turn, as witnesses.
func (a *analyser) numericColumns() []*variable {
	var witnesses []*variable
	for _, v := range a.where(func(v *variable) bool { return v.wish.role == "" || v.wish.role == feature.Numeric }) {
		if numbers, err := v.cells.Numbers(); err == nil && direction(numbers) == 0 {
			witnesses = append(witnesses, &variable{numbers: numbers})
		}
	}
	return witnesses
}

// readTarget reads a target as numbers if it can, and otherwise as classes. It
// refuses a numeric target with a bad cell, which must not pass for a class.
func (a *analyser) readTarget(v *variable) error {
	v.Role, v.labels, v.numbers = feature.TargetRole, nil, nil
	p, task := v.cells.Profile(), v.wish.task
	if ticks := asTickBox(v.cells); ticks != nil && task != objective.Regression {
		v.labels, v.Missing = ticks, 0
		return nil
	}
	switch {
	case p.Kind == table.Date && task != objective.Classification:
		return a.errorf("the target %s holds dates; predict a length of time instead, such as a number of days", words.Quote(v.Name))
	case task == objective.Regression, p.Kind == table.Number && !p.Declared && !isClassNamedNone(v.cells):
		numbers, err := v.cells.Numbers()
		if err == nil {
			v.setNumbers(numbers)
		}
		return err
	case p.Kind == table.Text && task == "" && !p.Declared && hasBadNumber(v.cells):
		_, err := v.cells.Numbers()
		return fmt.Errorf("%w, unlike most of this target; correct it, or make it blank to skip the row "+
			"(--task classification reads every value as a class)", err)
	}
	l := newLabels(v.cells.Labels())
	regions := areRegionCodes(l.levels)
	v.labels = l.merged(func(level string) string {
		if feature.IsMarker(level) && !v.wish.keep && (level != "NA" || !regions) {
			return ""
		}
		return level
	})
	v.Missing = len(l.codes) - v.labels.filled()
	return nil
}

// asTickBox reads a column of one value and many blanks as two classes. It is nil for any other.
func asTickBox(column *table.Column) *labels {
	if column.Profile().Blank < fewestForEvidence/2 {
		return nil
	}
	codes, levels := column.Labels()
	if len(levels) == 0 || feature.IsMarker(levels[0]) ||
		slices.ContainsFunc(levels, func(level string) bool { return !strings.EqualFold(level, levels[0]) }) {
		return nil
	}
	classes := make([]int32, len(codes))
	for row, code := range codes {
		classes[row] = min(code+1, 1)
	}
	return newLabels(classes, []string{feature.Unticked, levels[0]})
}

// isClassNamedNone reports a few codes beside the word None, which is then a class and no marker.
func isClassNamedNone(column *table.Column) bool {
	if column.Profile().Marker < fewestForEvidence {
		return false
	}
	_, levels := column.Labels()
	return len(levels) > 3 && len(levels) <= fewLevels &&
		slices.ContainsFunc(levels, func(level string) bool { return strings.EqualFold(level, "none") })
}

// hasBadNumber tells a numeric target with unreadable cells from classes such as 1, 2 and "3+".
func hasBadNumber(column *table.Column) bool {
	if mostlyNumbers(column) {
		return true
	}
	p := column.Profile()
	_, levels := column.Labels()
	distinct := table.Texts("", levels).Profile()
	return distinct.Number > len(levels)/2 && 2*distinct.Number > p.Number // too few repeats for classes
}

// areRegionCodes reports labels such as EU, AS and NA, among which NA is one like the others.
func areRegionCodes(levels []string) bool {
	codes := 0
	for _, level := range levels {
		if len(level) >= 2 && len(level) <= 5 && strings.Trim(level, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" &&
			!slices.Contains([]string{"YES", "NO", "TRUE", "FALSE", "NULL"}, level) {
			codes++
		}
	}
	return codes >= 3 && codes >= len(levels)-1
}

// chooseTasks decides which numeric targets are classes.
func (a *analyser) chooseTasks() {
	for _, v := range a.targets {
		task, why := objective.Classification, "its values are labels"
		switch {
		case v.wish.task != "":
			task, v.Reason = v.wish.task, a.taskReason(v)
		case v.numbers == nil:
			v.Reason = task + ", since " + why
		default:
			task, why = a.guessTask(v)
			other := map[string]string{objective.Classification: objective.Regression, objective.Regression: objective.Classification}[task]
			v.Reason = fmt.Sprintf("%s, since %s (--task %s overrides)", task, why, other)
		}
		if task == objective.Regression {
			v.labels = nil
		} else if v.labels == nil {
			v.labels = v.numbersAsClasses()
		}
	}
}

// numbersAsClasses makes a class of each value, however it is spelt.
func (v *variable) numbersAsClasses() *labels {
	l := newLabels(v.cells.Labels())
	values := make(map[string]float64, len(l.levels))
	perLevel, _ := valuePerSet(v.numbers, l.partition)
	for code, value := range perLevel {
		values[l.levels[code]] = value
	}
	return l.merged(func(level string) string { return strconv.FormatUint(numberKey(values[level]), 16) }).sorted()
}

// checkClasses refuses a target with too many classes, and warns of rare ones.
func (a *analyser) checkClasses() error {
	const rare = 5
	for _, v := range a.targets {
		if v.labels == nil {
			continue
		}
		classes := len(v.labels.levels)
		switch {
		case classes > objective.MaxClasses:
			return a.errorf("the target %s has %d classes, and the limit is %d", words.Quote(v.Name), classes, objective.MaxClasses)
		case classes > a.Rows/2 && classes > fewLevels && v.wish.task == "":
			return a.errorf("the target %s has %d different values in %d rows, so it looks like an identifier or free text; "+
				"--task classification uses it all the same", words.Quote(v.Name), classes, a.Rows)
		}
		var named []string
		for class, n := range v.labels.counts {
			if n < rare {
				named = append(named, fmt.Sprintf("%s (%s)", words.Quote(v.labels.levels[class]), words.Counted(int(n), "row")))
			}
		}
		if named != nil {
			a.warnf("Some classes of %s have too few rows to learn or to score reliably: %s.", words.Quote(v.Name), words.Few(named))
		}
	}
	return nil
}
