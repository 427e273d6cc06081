package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Mean is a weighted mean over rows, with its cluster-robust standard error.
type Mean struct {
	Value float64
	// Error is the standard error, √(k/(k-1)·Σs²)/Σw, where s is the sum of
	// w·(x-Value) over one of the k clusters.
	Error float64
	// Count is Kish's effective sample size, (Σw)²/Σ(a cluster's weight)².
	Count float64
	// Skew is the skewness of the mean, Σs³/(Σs²)^1.5. It nears 1 when one cluster makes most of the error.
	Skew float64
}

// Mean averages one value per row of o, respecting its weights and clusters.
func (o *Outcome) Mean(values []float64) Mean {
	mean := Mean{Value: stat.Mean(values, o.Weights)}
	size := len(values)
	if o.Clusters != nil {
		size = int(slices.Max(o.Clusters)) + 1
	}
	type cluster struct{ weight, sum float64 }
	clusters := make([]cluster, size)
	for row, value := range values {
		id := row
		if o.Clusters != nil {
			id = int(o.Clusters[row])
		}
		clusters[id].weight += o.Weight(row)
		clusters[id].sum += o.Weight(row) * (value - mean.Value)
	}
	var used, total, squaredWeights, squaredSums, cubedSums float64
	for _, c := range clusters {
		if c.weight > 0 {
			used++
			total += c.weight
			squaredWeights += c.weight * c.weight
			squaredSums += c.sum * c.sum
			cubedSums += c.sum * c.sum * c.sum
		}
	}
	mean.Count = total * total / squaredWeights
	mean.Error = (1 + o.Doubt) * math.Sqrt(squaredSums*used/max(used-1, 1)) / total
	if cube := squaredSums * math.Sqrt(squaredSums); cube > 0 {
		mean.Skew = cubedSums / cube
	}
	return mean
}

func (m Mean) student() distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: max(m.Count-1, 1)}
}

// Margin is half the width of a 95% t interval.
func (m Mean) Margin() float64 { return m.student().Quantile(0.975) * m.Error }

// PAboveZero is the one-sided p-value of a t test that the true mean is positive.
func (m Mean) PAboveZero() float64 {
	if m.Count <= 1 || m.Value == 0 {
		return 1
	}
	return m.student().CDF(-m.Value / m.Error)
}

// fractionInterval is Wilson's 95% interval, which keeps a width even when every
// row is right. Its count is the one that the standard error implies.
func (m Mean) fractionInterval() (low, high float64) {
	p, count := m.Value, m.Count
	if m.Error > 0 && p > 0 && p < 1 {
		count = p * (1 - p) / (m.Error * m.Error)
	}
	z := m.student().Quantile(0.975)
	shrinkage := z * z / count
	margin := math.Sqrt(shrinkage*p*(1-p) + shrinkage*shrinkage/4)
	return min(p, max(0, (p+shrinkage/2-margin)/(1+shrinkage))), max(p, min(1, (p+shrinkage/2+margin)/(1+shrinkage)))
}

// positiveInterval is a 95% interval on the log scale, because the mean of squared errors is skewed.
//
// With heavy tails most samples lack the largest errors, and so understate both the mean and its
// standard error. The upper end therefore moves out with the skew, as in a Cornish–Fisher expansion.
// That would multiply the skew by 1.45, but a sample understates its skew too.
func (m Mean) positiveInterval() (low, high float64) {
	if m.Value == 0 {
		return 0, 0
	}
	const skewAllowance = 4 // from simulations with lognormal, Student's t and mostly-zero errors
	t, relative := m.student().Quantile(0.975), m.Error/m.Value
	return m.Value / math.Exp(t*relative), m.Value * math.Exp((t+skewAllowance*max(m.Skew, 0))*relative)
}
