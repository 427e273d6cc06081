package cli

import "github.com/mostnet/mostnet/internal/words"

// Short names for the wording that nearly every printed line uses.
var (
	number    = words.Number
	fraction  = words.Fraction
	percent   = words.Percent
	tenths    = words.Tenths
	thousands = words.Thousands[int]
	counted   = words.Counted
	visible   = words.Visible
)
