package encode

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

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
		othersMatter := anyRelated(target, others, a.sample)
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
	if (v.Missing > 0 || v.labels != nil && v.labels.markers > 0) && c.gapsTell(v) {
		return tellsByGaps
	}
	strength, bar := c.strengthForNumber, numberLeak
	if c.target.labels != nil {
		strength, bar = c.strengthForClass, classLeak
	}
	if strength(c.pair(v, c.screen)) < worthALook {
		return honest
	}
	p := c.pair(v, c.confirm)
	switch {
	case strength(p) < bar || !c.enoughEvidence(p):
		return honest
	case c.target.labels == nil && slices.Equal(p.x, p.y), c.target.labels != nil && v.labels != nil,
		len(p.runs) <= len(c.classes.counts) && c.target.labels != nil:
		return restates
	case v.labels == nil && (p.onGrid() || c.target.labels != nil && !p.cutFromOneCloud()):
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
	for class, size := range c.classes.counts {
		others := 1 - float64(size)/(allFilled+allBlank)
		if filled[class] >= 0.3*float64(size) && rare(allFilled-filled[class], allFilled*others) ||
			blank[class] >= 0.8*float64(size) && rare(allBlank-blank[class], allBlank*others) {
			return true
		}
	}
	return false
}

// A pair is a column beside the target, on sampled rows where the column is filled.
type pair struct {
	x, y    []float64 // a label or a class is its number
	runs    [][]int32 // positions that share a value of x, in order of x
	ordered bool      // whether the order of x means anything
}

func (c *leakCheck) pair(v *variable, rows []int32) pair {
	p := pair{x: make([]float64, 0, len(rows)), y: make([]float64, 0, len(rows))}
	for _, row := range rows {
		if !v.missingAt(int(row)) {
			p.x, p.y = append(p.x, v.valueAt(row)), append(p.y, c.target.valueAt(row))
		}
	}
	if len(p.x) < len(rows)/4 {
		return pair{}
	}
	p.runs = tiedRuns(p.x)
	p.ordered = v.labels == nil && (c.target.labels == nil || len(p.runs) > len(c.classes.counts))
	return p
}

// enoughEvidence is false when a perfect score could well be luck.
func (c *leakCheck) enoughEvidence(p pair) bool {
	if c.target.labels == nil {
		return len(p.y) >= 3*fewestForEvidence
	}
	sets := partitionNumbers(p.y)
	return len(p.y)-int(sets.counts[sets.largest()]) >= fewestForEvidence
}

// strengthForClass answers each value of x with its commonest class. What could
// only be memorised counts as an error: a label seen once, or a number at which
// the class changes more often than the classes need.
func (c *leakCheck) strengthForClass(p pair) float64 {
	total, inRun := make([]int, len(c.classes.counts)), make([]int, len(c.classes.counts))
	for _, class := range p.y {
		total[int(class)]++
	}
	commonest := slices.Index(total, slices.Max(total))
	errors, changes, previous := 0, 0, -1
	for _, run := range p.runs {
		best := int(p.y[run[0]])
		for _, i := range run {
			class := int(p.y[i])
			if inRun[class]++; inRun[class] > inRun[best] {
				best = class
			}
		}
		errors += len(run) - inRun[best]
		if !p.ordered && len(run) == 1 && best != commonest {
			errors++
		}
		if p.ordered && best != previous {
			changes++
		}
		previous = best
		for _, i := range run {
			inRun[int(p.y[i])] = 0
		}
	}
	errors += max(0, changes-len(total))
	if baseline := len(p.y) - total[commonest]; baseline > 0 {
		return 1 - float64(errors)/float64(baseline)
	}
	return 0
}

// strengthForNumber works on the target's ranks, so that outliers count for
// little and a logarithm hides nothing. A label predicts its rows' mean; a
// number must rise or fall with the target.
func (c *leakCheck) strengthForNumber(p pair) float64 {
	if len(p.runs) < 2 || !p.ordered && 2*len(p.runs) > len(p.y) {
		return 0
	}
	y := ranks(p.y)
	rising := slices.Sorted(slices.Values(y))
	var within, ifRising, ifFalling float64
	before := 0
	for _, run := range p.runs {
		var mean, low, high float64
		for k, i := range run {
			mean, low, high = mean+y[i], low+rising[before+k], high+rising[len(y)-1-before-k]
		}
		n := float64(len(run))
		for _, i := range run {
			within += square(y[i] - mean/n)
			ifRising += square(y[i] - low/n)
			ifFalling += square(y[i] - high/n)
		}
		before += len(run)
	}
	left := within / float64(len(y)-len(p.runs))
	if p.ordered {
		left = min(ifRising, ifFalling) / float64(len(y))
	}
	if variance := stat.Variance(y, nil); variance > 0 {
		return 1 - left/variance
	}
	return 0
}

func square(x float64) float64 { return x * x }

// onGrid reports whether each value of x occurs equally often, and more than
// once: then x was set by whoever ran the experiment, and is no outcome.
func (p pair) onGrid() bool {
	size := len(p.runs[0])
	return size > 1 && !slices.ContainsFunc(p.runs, func(run []int32) bool { return len(run) != size })
}

// cutFromOneCloud tells classes that were made by thresholding x, or for which
// x is a fixed filler such as 0, from classes that lie apart in it. Rows crowd
// up to a threshold, but thin out towards a natural gap.
func (p pair) cutFromOneCloud() bool {
	byClass := tiedRuns(p.y)
	values := make([][]float64, len(byClass))
	for class, positions := range byClass {
		values[class] = resample.Gather(p.x, positions)
		slices.Sort(values[class])
	}
	at := func(sorted []float64, share float64) float64 { return sorted[int(share*float64(len(sorted)-1))] }
	values = slices.DeleteFunc(values, func(sorted []float64) bool { return len(sorted) < fewestForEvidence })
	slices.SortFunc(values, func(a, b []float64) int { return cmp.Compare(at(a, 0.5), at(b, 0.5)) })
	for i := 1; i < len(values); i++ {
		below, above := values[i-1], values[i]
		top, bottom := at(below, 0.99), at(above, 0.01)
		filler := at(below, 0.01) == top || at(above, 0.99) == bottom
		crowded := at(above, 0.1)-top < 0.4*(at(above, 0.5)-top) || bottom-at(below, 0.9) < 0.4*(bottom-at(below, 0.5))
		if !filler && !crowded {
			return false
		}
	}
	return true
}
