package infer

import (
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/resample"
	"github.com/mostnet/mostnet/internal/words"
)

// A column's strength is the share of a constant answer's error that the column
// removes by itself. Honest predictors do reach 0.97 (a mushroom's odour).
const (
	classLeak   = 0.98
	numberLeak  = 0.999
	classDoubt  = 0.9 // above which a column is named in a warning
	numberDoubt = 0.99
	worthALook  = 0.8 // on the screening sample, above which more rows are read
	screenRows  = 200
	confirmRows = 20_000
)

// A verdict is what one column's tie to a target amounts to.
type verdict int

const (
	honest        verdict = iota
	doubtful              // nearly perfect, or perfect as well-separated classes and designed experiments are
	tracks                // rises or falls with the target, but for a little noise: a leak, or the main cause
	determines            // one is an exact function of the other: a leak, or the whole cause
	restates              // the target under other names
	tellsByGaps           // whether it is filled in gives the target away
	tellsByFiller         // the same, with a value such as 0 in place of blanks
)

// leaveOutLeaks sets aside the columns that give a target away, and reports whether there were any.
func leaveOutLeaks(f *frame, out *findings) (found bool) {
	for _, target := range f.targets {
		check := newLeakCheck(target, f.rows)
		inputs := f.inputs()
		verdicts := make(map[*variable]verdict, len(inputs))
		for _, v := range inputs {
			if !v.override.keep {
				verdicts[v] = check.judge(v)
			}
		}
		others := slices.DeleteFunc(slices.Clone(inputs), func(v *variable) bool { return verdicts[v] >= tracks })
		if len(others) == len(inputs) {
			mentionDoubts(f, out, target, inputs, verdicts)
			continue
		}
		witnesses := newWitnesses(target, others, f.sample)
		for _, v := range inputs {
			switch verdict := verdicts[v]; {
			case verdict < tracks:
			case verdict == tellsByGaps:
				leaveOutLeak(out, v, "whether it is blank gives away "+words.Quote(target.Name))
			case verdict == tellsByFiller && len(others) > 0:
				filler := v.cells.Text(int(commonestRow(v, check.screen)))
				leaveOutLeak(out, v, "whether it is "+words.Quote(filler)+" gives away "+words.Quote(target.Name))
			case verdict == restates && len(others) > 0, verdict < restates && witnesses.showOutcome(v, verdict == determines):
				leaveOutLeak(out, v, "its value gives away "+words.Quote(target.Name))
			case len(inputs) > 1:
				warnKept(out, v, target)
			}
			found = found || !v.isInput()
		}
	}
	return found
}

func leaveOutLeak(out *findings, v *variable, how string) {
	v.leaveOut(how)
	out.warnf("%s is left out, because %s. If it is known before the answer is, use Columns.Keep %s.",
		words.Quote(v.Name), how, words.Quote(v.Name))
}

func warnKept(out *findings, v, target *variable) {
	out.warnf("%s alone predicts %s almost perfectly, and is kept. If it is not known before the answer is, use Columns.Ignore %s.",
		words.Quote(v.Name), words.Quote(target.Name), words.Quote(v.Name))
}

// mentionDoubts warns of the doubtful columns, if they stand out from the rest.
func mentionDoubts(f *frame, out *findings, target *variable, inputs []*variable, verdicts map[*variable]verdict) {
	const most = 3
	if named := f.where(func(v *variable) bool { return verdicts[v] == doubtful }); len(named) <= min(most, (len(inputs)+1)/3) {
		for _, v := range named {
			warnKept(out, v, target)
		}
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
		c.classes = commonestOrNot(target, c.screen)
	}
	return c
}

// commonestRow is a row of the sample that holds its commonest value.
func commonestRow(v *variable, sample []int32) int32 {
	sets := partitionBy(len(sample), func(i int) uint64 { return numberKey(v.valueAt(sample[i])) })
	return sample[slices.Index(sets.codes, sets.largest())]
}

// commonestOrNot splits rows by whether they hold the commonest value, such as a claim of 0.
func commonestOrNot(v *variable, sample []int32) partition {
	values, commonest := v.numbers, v.valueAt(commonestRow(v, sample))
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
	case v.Role == feature.Date || splitName(v.Name).calendar():
		return honest // a total that grows with time is a time series
	}
	return c.judgeForNumber(v)
}

// weigh pairs x with y, and gives the strength of x, or 0 if it is low or could be luck.
func (c *leakCheck) weigh(x, y *variable) (pair, float64) {
	if newPair(x, y, c.screen).strength() < worthALook {
		return pair{}, 0
	}
	p := newPair(x, y, c.confirm)
	if strength := p.strength(); strength > 0 && p.enoughEvidence() {
		return p, strength
	}
	return p, 0
}

func (c *leakCheck) judgeForClass(v *variable) verdict {
	p, strength := c.weigh(v, c.target)
	switch perfect := strength >= classLeak; {
	case perfect && (!p.ordered || p.hasFiller()):
		return restates
	case perfect && !p.onGrid() && p.cutFromOneCloud():
		return determines
	case c.fillerTells(v):
		return tellsByFiller
	case strength >= classDoubt:
		return doubtful
	}
	return honest
}

func (c *leakCheck) judgeForNumber(v *variable) verdict {
	p, strength := c.weigh(v, c.target)
	switch perfect := strength >= numberLeak; {
	case perfect && v.labels == nil && slices.Equal(p.x, p.y):
		return restates
	case perfect && p.onGrid():
		return doubtful
	case v.labels != nil && (perfect || c.areBands(v.labels)):
		return determines
	case v.labels == nil && strength > 0 && p.neverTurnsBack() && (perfect || c.areBands(v.asLevels())):
		return determines
	case perfect:
		return tracks
	case strength >= numberDoubt:
		return doubtful
	}
	return honest
}

// areBands reports levels such as cheap, fair and dear, or a rounded price. They
// do not settle the target, but it settles them.
func (c *leakCheck) areBands(l *labels) bool {
	const mostBands = 100
	if len(l.levels) > mostBands {
		return false
	}
	p, strength := c.weigh(c.target, &variable{labels: l})
	return strength >= classLeak && p.ordered && p.cutFromOneCloud()
}

// asLevels makes an unnamed level of each number.
func (v *variable) asLevels() *labels {
	sets := partitionNumbers(v.numbers)
	return &labels{partition: sets, levels: make([]string, len(sets.counts))}
}

// fillerTells reports a column that holds one value throughout one of two
// classes, and various others in most of the other: a refund or 0, a reason or "none".
func (c *leakCheck) fillerTells(v *variable) bool {
	if len(c.classes.counts) != 2 {
		return false
	}
	filler := v.valueAt(commonestRow(v, c.screen))
	var filled, all [2]float64
	first, various := filler, false
	for _, row := range c.confirm {
		class := c.classes.codes[row]
		all[class]++
		if x := v.valueAt(row); x != filler && !v.missingAt(int(row)) {
			if filled[class]++; first == filler {
				first = x
			}
			various = various || x != first
		}
	}
	onlyIn := func(class, other int) bool {
		return filled[class] >= max(2*fewestForEvidence, all[class]/2) &&
			areRare(filled[other], (filled[0]+filled[1])*all[other]/(all[0]+all[1]))
	}
	return various && (onlyIn(0, 1) || onlyIn(1, 0))
}

// areRare reports far fewer exceptions to a rule than chance would give.
func areRare(exceptions, byChance float64) bool {
	return byChance >= fewestForEvidence/2 && exceptions <= (1-classLeak)*byChance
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
	if rarer := min(allFilled, allBlank); rarer >= 0.01*(allFilled+allBlank) && areRare(exceptions, rarer) {
		return true
	}
	leastFilled := 0.3 // of the class
	if len(filled) > 2 {
		leastFilled = 0.6 // one of many classes often has a trait of its own
	}
	for class, size := range c.classes.counts {
		others := 1 - float64(size)/(allFilled+allBlank)
		if filled[class] >= leastFilled*float64(size) && areRare(allFilled-filled[class], allFilled*others) ||
			blank[class] >= 0.8*float64(size) && areRare(allBlank-blank[class], allBlank*others) {
			return true
		}
	}
	return false
}
