package infer

// Truths gives each target's value, or its class's place, in the rows used.
func (a *Analysis) Truths() [][]float64 {
	if a.Exposure != nil {
		return a.Exposure.totals
	}
	truths := make([][]float64, len(a.targets))
	for i, v := range a.targets {
		truths[i] = make([]float64, a.Rows)
		for row := range int32(a.Rows) {
			truths[i][row] = v.valueAt(row)
		}
	}
	return truths
}
