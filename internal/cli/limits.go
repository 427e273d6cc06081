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

// scales collects a repeated flag, each a column's name and a number.
func scales(target *map[string]float64) pflag.Value {
	given := map[string]float64{}
	return newValue(target, "COL=X", func(text string) (map[string]float64, error) {
		var scale float64
		cut := strings.LastIndex(text, "=") // a name may hold one too
		if cut < 1 || amount(&scale).Set(text[cut+1:]) != nil {
			return nil, errors.New("give a column and a number above 0, such as celsius=100")
		}
		given[text[:cut]] = scale
		return given, nil
	})
}
