package objective

import (
	"math"

	"github.com/mostnet/mostnet/internal/network"
)

// ClassShares is the weighted share of the rows in each class of a head.
func ClassShares(data *network.Data, head int) []float64 {
	shares := make([]float64, max(data.Heads[head].Size, 2))
	for row := range data.Rows {
		shares[int(data.Y[row*len(data.Heads)+head])] += data.Weight(int32(row)) / float64(data.Rows)
	}
	return shares
}

// Baseline gives the biases with which a head that has no other weights gives the average answer.
func Baseline(data *network.Data, head int) []float64 {
	if data.Heads[head].Kind == network.Linear {
		return []float64{0} // the target is scaled so that this is so
	}
	logits := ClassShares(data, head)
	for class, share := range logits {
		logits[class] = math.Log(max(share, leastProbability))
	}
	if data.Heads[head].Kind == network.Logistic {
		return []float64{logits[1] - logits[0]}
	}
	return logits
}
