package stats

import "math"

// A Criterion scores a model from its training error and its size, with no
// resampling. Lower is better.
type Criterion string

// The criteria, for N rows, W parameters, training error E and negative log-likelihood L.
const (
	AIC Criterion = "aic" // 2L + 2W
	BIC Criterion = "bic" // 2L + W ln N
	MDL Criterion = "mdl" // L/ln 2 + W·B, in bits, at B bits a parameter
	SRM Criterion = "srm" // Vapnik's bound on the error, taking W as the VC dimension
)

// Criteria lists the criteria.
func Criteria() []Criterion { return []Criterion{AIC, BIC, MDL, SRM} }

// Validate reports an unknown criterion.
func (c Criterion) Validate() error { return checkName("criterion", c, Criteria()) }

// Training is how a model did on the rows that it was fitted to.
type Training struct {
	Rows       int
	Parameters int     // biases included
	Regression bool    // otherwise classification
	Error      float64 // the mean squared error, or the fraction wrong

	// NegLogLikelihood is summed over the rows: the cross-entropy, or see GaussianNegLogLikelihood.
	NegLogLikelihood float64

	// Bits is what MDL charges for a parameter; 0 means ½log₂N, which ranks models as BIC does.
	Bits float64
}

// GaussianNegLogLikelihood is (N/2)(ln(2π·MSE)+1). A perfect fit is given a
// tiny error, so that the result is finite.
func GaussianNegLogLikelihood(rows int, meanSquaredError float64) float64 {
	return float64(rows) / 2 * (math.Log(2*math.Pi*max(meanSquaredError, 1e-30)) + 1)
}

// Score is the criterion's value. It is +Inf where SRM's bound says nothing,
// and NaN for an unknown criterion.
func (c Criterion) Score(t Training) float64 {
	rows, parameters := float64(t.Rows), float64(t.Parameters)
	switch c {
	case AIC:
		return 2*t.NegLogLikelihood + 2*parameters
	case BIC:
		return 2*t.NegLogLikelihood + parameters*math.Log(rows)
	case MDL:
		if t.Bits == 0 {
			t.Bits = math.Log2(rows) / 2
		}
		return t.NegLogLikelihood/math.Ln2 + parameters*t.Bits
	case SRM:
		return riskBound(t)
	}
	return math.NaN()
}

// riskBound holds with probability 0.99. With ε = (W(ln(N/W)+1) − ln(0.01/4))/N it is
// E/(1−√ε) for regression, and E + (ε/2)(1+√(1+4E/ε)) for classification.
func riskBound(t Training) float64 {
	rows, dimension := float64(t.Rows), float64(max(t.Parameters, 1))
	epsilon := (dimension*(math.Log(rows/dimension)+1) - math.Log(0.01/4)) / rows
	switch {
	case dimension >= rows, t.Regression && epsilon >= 1:
		return math.Inf(1)
	case t.Regression:
		return t.Error / (1 - math.Sqrt(epsilon))
	}
	return t.Error + epsilon/2*(1+math.Sqrt(1+4*t.Error/epsilon))
}
