package objective

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/network"
)

// A Loss names what a numeric target is fitted and judged by: one of the constants, or "quantile:Q".
type Loss string

// The losses. All but Absolute, which gives the median, and the quantiles give the mean.
const (
	Squared  Loss = "squared"
	Absolute Loss = "absolute"
	Poisson  Loss = "poisson" // for counts, whose variance grows as the mean
	Tweedie  Loss = "tweedie" // for costs that are often 0, whose variance grows as the mean to the power 1.5
	Gamma    Loss = "gamma"   // for positive amounts, whose deviation grows as the mean
)

// LogLink makes a network's output the logarithm of its answer.
const LogLink = "log"

// headroom is how many times the largest value in training an answer may reach
// through the log link, which would otherwise run wild on an unusual row.
const headroom = 2

var powers = map[Loss]float64{Poisson: 1, Tweedie: 1.5, Gamma: 2}

// Power is that of the mean to which a deviance takes the variance to be proportional; 0 for any other loss.
func (l Loss) Power() float64 { return powers[l] }

// Quantile is the level that the loss aims at; 0 for the mean.
func (l Loss) Quantile() float64 {
	if l == Absolute {
		return 0.5
	}
	text, named := strings.CutPrefix(string(l), "quantile:")
	if level, err := strconv.ParseFloat(text, 64); named && err == nil && float32(level) > 0 && float32(level) < 1 {
		return level
	}
	return 0
}

// Known reports whether there is such a loss. "" stands for Squared.
func (l Loss) Known() bool { return l == "" || l == Squared || l.Power() > 0 || l.Quantile() > 0 }

// String names the loss in words.
func (l Loss) String() string {
	switch {
	case l == Absolute:
		return "absolute error"
	case l.Quantile() > 0:
		return fmt.Sprintf("pinball loss of the %v quantile", l.Quantile())
	case l == Gamma:
		return "gamma deviance"
	case l.Power() > 0:
		return strings.ToUpper(string(l[:1])) + string(l[1:]) + " deviance"
	}
	return "squared error"
}

// Of is one answer's loss.
func (l Loss) Of(truth, answer float64) float64 {
	if level := l.Quantile(); level > 0 {
		return pinball(level, truth, answer)
	}
	return deviance(l.Power(), truth, answer)
}

// Constant is the one answer with the least loss. Nil weights count all alike.
func (l Loss) Constant(values, weights []float64) float64 {
	if level := l.Quantile(); level > 0 {
		values, weights = slices.Clone(values), slices.Clone(weights)
		stat.SortWeighted(values, weights)
		return stat.Quantile(level, stat.Empirical, values, weights)
	}
	return stat.Mean(values, weights)
}

// Suits reports whether the loss is defined for a value.
func (l Loss) Suits(value float64) bool {
	return l.Power() == 0 || value > 0 || value == 0 && l != Gamma
}

func pinball(level, truth, answer float64) float64 {
	return max(level*(truth-answer), (1-level)*(answer-truth))
}

// deviance is the Tweedie family's, for the powers 0, 1, 1.5 and 2.
func deviance(power, truth, mean float64) float64 {
	switch {
	case power == 0:
		return (truth - mean) * (truth - mean)
	case power == 1 && truth == 0:
		return 2 * mean
	case power == 1:
		return 2 * (truth*math.Log(truth/mean) - truth + mean)
	case power == 2:
		return 2 * (truth/mean - math.Log(truth/mean) - 1)
	}
	root := math.Sqrt(mean)
	gap := math.Sqrt(truth) - root
	return 4 * gap * gap / root
}

// Fitted readies a numeric target, which is standardised, for a loss and a link. It
// also returns the head that trains it, and the values in the form that the head reads.
// A network of zeros then gives the best constant answer, whose loss is 1.
func (t Target) Fitted(loss Loss, link string, values, weights []float64) (Target, network.Head, []float32) {
	head := t.Head()
	if loss != Squared {
		t.Loss = loss
	}
	switch level := loss.Quantile(); {
	case link == LogLink:
		t.Link, t.Center, t.Scale, t.Ceiling = link, 0, t.Center, headroom*floats.Max(values)
		head.Loss = network.Loss{Kind: network.Tweedie, Parameter: float32(loss.Power()), Scale: 1}
	case level > 0:
		t.Center = loss.Constant(values, weights)
		head.Loss = network.Loss{Kind: network.Pinball, Parameter: float32(level), Scale: 1}
	}
	y, losses := make([]float32, len(values)), make([]float64, len(values))
	for row, value := range values {
		y[row] = float32((value - t.Center) / t.Scale)
		if loss == Gamma {
			y[row] = max(y[row], 1e-30) // it must not round to 0
		}
		losses[row] = measureNumber(head.Loss, 0, y[row]).Squared
	}
	if head.Loss.Kind != "" {
		head.Loss.Scale = float32(1 / max(stat.Mean(losses, weights), 1e-12))
	}
	return t, head, y
}

func measureNumber(loss network.Loss, output, truth float32) Losses {
	answer, y := float64(output), float64(truth)
	var squared, own float64
	switch loss.Kind {
	case network.Tweedie:
		answer = math.Exp(min(max(answer, -network.MaxLogMean), network.MaxLogMean))
		squared, own = deviance(0, y, answer), float64(loss.Scale)*max(deviance(float64(loss.Parameter), y, answer), 0)
	case network.Pinball:
		squared, own = deviance(0, y, answer), float64(loss.Scale)*pinball(float64(loss.Parameter), y, answer)
	default:
		squared = SquaredError(output, truth)
		own = squared
	}
	return Losses{Squared: own, Error: squared, Log: own}
}
