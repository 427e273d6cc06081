package cli

import (
	"cmp"

	"github.com/mostnet/mostnet/internal/words"
)

// The library's messages name an option by its Go field. This file turns those names into flags.

// irregularFlags lists the fields whose flags are not simply their names.
var irregularFlags = map[string]string{
	"Targets": "target", "Keys": "key", "Strategies": "strategy", "Deadline": "time-limit", "RandomSplit": "split random",
}

func flagFor(_, field string) string {
	return "--" + cmp.Or(irregularFlags[field], words.Separated(field, '-'))
}

// withFlags rewords one message: Goal.MaxError becomes --max-error.
func withFlags(message string) string { return words.RenameOptions(message, flagFor) }
