package cli

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
)

// limits is one limit on an error for every target or, with commas or when the
// flag is repeated, one for each in turn. There "none" leaves a target free.
func limits(all *float64, each *[]float64) pflag.Value {
	var given []float64
	parse := listOf(func(text string) (limit float64, err error) {
		if !strings.EqualFold(text, "none") && amount(&limit).Set(text) != nil {
			err = errors.New("give a number above 0, or one for each target, such as 0.5,none,2")
		}
		return limit, err
	})
	return newValue(all, "X", func(text string) (float64, error) {
		more, err := parse(text)
		if given = append(given, more...); len(given) == 1 {
			return given[0], err
		}
		*each = given
		return 0, err
	})
}
