package model

// Diagnostics holds out-of-fold results, as bins, for the report.
type Diagnostics struct{}
