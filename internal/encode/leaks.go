package encode

import (
	"slices"

	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/table"
)

// A column's strength is the share of a constant answer's error that the column
// removes by itself. Honest predictors do reach 0.97 (a mushroom's odour).
const (
	classLeak   = 0.98
	numberLeak  = 0.999
	worthALook  = 0.8 // on the screening sample, above which more rows are read
	screenRows  = 200
	confirmRows = 20_000
)

// A verdict is what one column's tie to a target amounts to.
type verdict int

const (
	honest      verdict = iota
	separates           // perfect, but as well-separated classes or a designed experiment are
	determines          // the target is a function of it: a leak, or the whole cause
	restates            // the target under other names
	tellsByGaps         // whether it is filled in gives the target away
)

// leaveOutLeaks sets aside the columns that give a target away, and reports whether there were any.
func (a *analyser) leaveOutLeaks() (found bool) {
	for _, target := range a.targets {
		check := newLeakCheck(target, a.Rows)
		inputs := a.currentInputs()
		verdicts := make(map[*variable]verdict, len(inputs))
		for _, v := range inputs {
			if !v.wish.keep {
				verdicts[v] = check.judge(v)
			}
		}
		others := slices.DeleteFunc(slices.Clone(inputs), func(v *variable) bool { return verdicts[v] >= determines })
		if len(others) == len(inputs) {
			a.mentionLoneSeparator(target, inputs, verdicts)
			continue
		}
		// If one column were the whole cause, the others would say nothing of the target.
		othersMatter := anyRelated(target, others, check.confirm)
		for _, v := range inputs {
			switch verdict := verdicts[v]; {
			case verdict == tellsByGaps:
				a.leaveOutLeak(v, "whether it is blank gives away "+table.Quote(target.Name))
			case verdict == restates && len(others) > 0, verdict == determines && othersMatter:
				a.leaveOutLeak(v, "its value gives away "+table.Quote(target.Name))
			case verdict >= determines && len(inputs) > 1:
				a.warnKept(v, target)
			}
			found = found || !v.isInput()
		}
	}
	return found
}

func (a *analyser) leaveOutLeak(v *variable, how string) {
	v.leaveOut(how)
	a.warnf("%s is left out, because %s. If it is known before the answer is, use --keep %s.",
		table.Quote(v.Name), how, table.Quote(v.Name))
}

func (a *analyser) warnKept(v, target *variable) {
	a.warnf("%s alone predicts %s almost perfectly, and is kept. If it is not known before the answer is, use --ignore %s.",
		table.Quote(v.Name), table.Quote(target.Name), table.Quote(v.Name))
}

// mentionLoneSeparator warns of a perfect column that stands out from the rest.
func (a *analyser) mentionLoneSeparator(target *variable, inputs []*variable, verdicts map[*variable]verdict) {
	perfect := a.where(func(v *variable) bool { return verdicts[v] == separates })
	if len(perfect) == 1 && len(inputs) > 1 {
		a.warnKept(perfect[0], target)
	}
}

// A leakCheck judges columns against one target.
type leakCheck struct {
	target          *variable
	classes         partition // a numeric target counts as its commonest value against the rest
	screen, confirm []int32
}

func newLeakCheck(target *variable, rows int) *leakCheck {
	c := &leakCheck{target: target}
	layout := resample.Layout{Rows: rows}
	if target.labels != nil {
		c.classes, layout.Strata = target.labels.partition, target.labels.codes
	}
	c.confirm = resample.Sample(layout, confirmRows, 0)
	c.screen = resample.Gather(c.confirm, resample.Sample(layout.Select(c.confirm), screenRows, 0))
	if target.labels == nil {
		c.classes = commonestOrNot(target.numbers, c.screen)
	}
	return c
}

// commonestOrNot splits rows by whether they hold the commonest value, such as a claim of 0.
func commonestOrNot(values []float64, sample []int32) partition {
	sampled := resample.Gather(values, sample)
	sets := partitionNumbers(sampled)
	commonest := sampled[slices.Index(sets.codes, sets.largest())]
	p := partition{codes: make([]int32, len(values))}
	for row, x := range values {
		if x != commonest {
			p.codes[row] = 1
		}
	}
	p.recount(2)
	return p
}

func (c *leakCheck) judge(v *variable) verdict {
	switch {
	case (v.Missing > 0 || v.labels != nil && v.labels.markers > 0) && c.gapsTell(v):
		return tellsByGaps
	case c.target.labels != nil:
		return c.judgeForClass(v)
	case v.Role == Date || splitName(v.Name).calendar():
		return honest // a total that grows with time is a time series
	}
	return c.judgeForNumber(v)
}

// perfect pairs x with y, and reports whether x all but settles y.
func (c *leakCheck) perfect(x, y *variable) (pair, bool) {
	if newPair(x, y, c.screen).strength() < worthALook {
		return pair{}, false
	}
	p, bar := newPair(x, y, c.confirm), numberLeak
	if y.labels != nil {
		bar = classLeak
	}
	return p, p.strength() >= bar && p.enoughEvidence()
}

func (c *leakCheck) judgeForClass(v *variable) verdict {
	p, perfect := c.perfect(v, c.target)
	switch {
	case !perfect:
		return honest
	case !p.ordered || p.hasFiller():
		return restates
	case p.onGrid() || !p.cutFromOneCloud():
		return separates
	}
	return determines
}

func (c *leakCheck) judgeForNumber(v *variable) verdict {
	if v.labels != nil && len(v.labels.levels) <= manyLevels {
		// Bands such as cheap, fair and dear do not settle the target, but it settles them.
		if p, perfect := c.perfect(c.target, v); perfect && p.ordered && p.cutFromOneCloud() {
			return determines
		}
	}
	p, perfect := c.perfect(v, c.target)
	switch {
	case !perfect:
		return honest
	case v.labels == nil && slices.Equal(p.x, p.y):
		return restates
	case p.onGrid():
		return separates
	}
	return determines
}

// gapsTell looks for two patterns: the class settles whether the cell is
// filled, or the cell is filled (or blank) for one class only and for much of it.
func (c *leakCheck) gapsTell(v *variable) bool {
	filled, blank := make([]float64, len(c.classes.counts)), make([]float64, len(c.classes.counts))
	var allFilled, allBlank, exceptions float64
	for row, class := range c.classes.codes {
		if v.missingAt(row) {
			blank[class]++
		} else {
			filled[class]++
		}
	}
	for class := range filled {
		allFilled, allBlank = allFilled+filled[class], allBlank+blank[class]
		exceptions += min(filled[class], blank[class])
	}
	rare := func(exceptions, byChance float64) bool {
		return byChance >= fewestForEvidence/2 && exceptions <= (1-classLeak)*byChance
	}
	if rarer := min(allFilled, allBlank); rarer >= 0.01*(allFilled+allBlank) && rare(exceptions, rarer) {
		return true
	}
	leastFilled := 0.3 // of the class
	if len(filled) > 2 {
		leastFilled = 0.6 // one of many classes often has a trait of its own
	}
	for class, size := range c.classes.counts {
		others := 1 - float64(size)/(allFilled+allBlank)
		if filled[class] >= leastFilled*float64(size) && rare(allFilled-filled[class], allFilled*others) ||
			blank[class] >= 0.8*float64(size) && rare(allBlank-blank[class], allBlank*others) {
			return true
		}
	}
	return false
}
