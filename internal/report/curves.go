package report

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
)

// curves holds what follows from one ranking, as the threshold falls.
type curves struct {
	roc, precision, lift, calibration []point
	prevalence                        float64
}

func newCurves(r model.Ranking) curves {
	positives, negatives := floats.Sum(r.Hits), floats.Sum(r.Misses)
	total := positives + negatives
	c := curves{roc: []point{{0, 0}}, prevalence: positives / total, calibration: calibration(r, total)}
	// A large bin is crossed in several steps, since precision does not change along a straight line.
	const stepsInAll = 25
	var hits, misses float64
	for i := range r.Hits {
		steps := math.Ceil(stepsInAll * ((r.Hits[i] + r.Misses[i]) / total))
		for range int(steps) {
			hits, misses = hits+r.Hits[i]/steps, misses+r.Misses[i]/steps
			precision := hits / (hits + misses)
			if len(c.precision) == 0 {
				c.precision, c.lift = []point{{0, precision}}, []point{{0, precision / c.prevalence}}
			}
			c.roc = append(c.roc, point{misses / negatives, hits / positives})
			c.precision = append(c.precision, point{hits / positives, precision})
			c.lift = append(c.lift, point{(hits + misses) / total, precision / c.prevalence})
		}
	}
	return c
}

// calibration gathers bins into groups that are narrow in probability, yet hold
// enough rows for their rate to mean something.
func calibration(r model.Ranking, total float64) []point {
	const fewestRows, widest, mostShare = 20, 0.08, 0.2
	var points []point
	var rows, hits, expected float64
	first, left := 0, total
	for i, p := range r.Probability {
		full := r.Probability[first]-p > widest || rows > mostShare*total
		if full && rows >= fewestRows && left >= fewestRows {
			points = append(points, point{expected / rows, hits / rows})
			rows, hits, expected, first = 0, 0, 0, i
		}
		size := r.Hits[i] + r.Misses[i]
		rows, hits, expected, left = rows+size, hits+r.Hits[i], expected+p*size, left-size
	}
	return append(points, point{expected / rows, hits / rows})
}

func rankingFigures(rankings []model.Ranking, target *objective.Target) []figure {
	if len(rankings) == 0 {
		return nil
	}
	all := make([]curves, len(rankings))
	topLift, topRate := 1.0, 0.01
	for i, ranking := range rankings {
		all[i] = newCurves(ranking)
		for _, p := range all[i].lift {
			topLift = max(topLift, p.y)
		}
		for _, p := range all[i].calibration {
			topRate = max(topRate, p.x, p.y)
		}
	}
	rates := model.Range{High: min(1.25*topRate, 1)}
	roc := &chart{X: shareAxis("False alarms, among the other rows"), Y: shareAxis("Rows of the class found")}
	precision := &chart{X: shareAxis("Recall: rows of the class found"), Y: shareAxis("Precision: flagged rows that are of the class")}
	calibrated := &chart{X: percentAxis("Probability given", rates), Y: percentAxis("How often it came true", rates)}
	lift := &chart{X: shareAxis("Rows taken, likeliest first"), Y: numberAxis("Times as many found as by chance", model.Range{High: 1.08 * topLift})}
	for i, c := range all {
		class, name := "c0", "all classes together"
		if rankings[i].Class != model.AllClasses {
			class, name = classColour(target, rankings[i].Class, i), className(target, rankings[i].Class)
		}
		roc.series(class, name, c.roc)
		precision.series(class, name, c.precision)
		lift.series(class, name, c.lift)
		calibrated.series(class, name, c.calibration)
		for _, p := range c.calibration {
			calibrated.dot(class, p, "")
		}
	}
	roc.guide("chance", point{0, 0}, point{1, 1})
	if len(all) == 1 {
		precision.guide("chance", point{0, all[0].prevalence}, point{1, all[0].prevalence})
	}
	calibrated.guide("perfect", point{0, 0}, point{rates.High, rates.High})
	lift.guide("chance", point{0, 1}, point{1, 1})
	return []figure{
		{Title: "ROC curve", Caption: "What finding more of a class costs in false alarms. Nearer the top left is better.", Chart: roc},
		{Title: "Precision and recall", Caption: "How trustworthy a flag stays as more rows are flagged. Nearer the top right is better.", Chart: precision},
		{Title: "Calibration", Caption: "Whether the probabilities can be taken at face value. They can if the dots follow the dashed line.", Chart: calibrated},
		{Title: "Lift", Caption: "How much is gained by taking the likeliest rows first, in place of rows at random.", Chart: lift},
	}
}

func (c *chart) series(class, name string, points []point) {
	c.line(class, points...)
	c.key(class, name)
}

// className names the target too when a class stands alone, since "1" or "yes" says little.
func className(target *objective.Target, class int) string {
	if len(target.Classes) == 2 {
		return target.Name + " = " + target.Classes[class]
	}
	return target.Classes[class]
}

// classColour keeps a class's colour from chart to chart, if there are enough to go round.
func classColour(target *objective.Target, class, place int) string {
	if len(target.Classes) > 2 && len(target.Classes) <= colours {
		return colour(class)
	}
	return colour(place)
}
