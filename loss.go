package mostnet

import "strconv"

// A Loss is what a numeric target is fitted and judged by.
type Loss string

// The losses. All but AbsoluteLoss predict the mean, and the last three do so through a log link.
const (
	SquaredLoss  Loss = "squared"
	AbsoluteLoss Loss = "absolute" // predicts the median
	PoissonLoss  Loss = "poisson"  // for counts
	TweedieLoss  Loss = "tweedie"  // for costs that are often 0
	GammaLoss    Loss = "gamma"    // for amounts above 0 whose spread grows with their size
)

// QuantileLoss predicts the value that a share of the rows, between 0 and 1, stay at or below.
func QuantileLoss(share float64) Loss {
	return Loss("quantile:" + strconv.FormatFloat(share, 'g', -1, 64))
}
