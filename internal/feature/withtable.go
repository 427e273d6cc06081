package feature

// WithTable returns a feature that reads the same cell as f, a number or a category, but
// whose only inputs are a table's. A number's table is a curve through the knots.
func (f Feature) WithTable(knots []float64, table Table) Feature {
	switch {
	case f.Category != nil:
		f.Category = new(*f.Category)
		f.Category.Signed, f.Category.Vectors = false, &table
	case f.Number != nil:
		f.Number = new(*f.Number)
		f.Number.NoValue, f.Number.FlagMissing, f.Number.Periods, f.Number.Curve = false, false, nil, &Curve{knots, table}
	}
	return f
}
