//go:build ablation

package ablation

import (
	"os"
	"slices"
	"strings"
)

var off = strings.Split(os.Getenv("MOSTNET_OFF"), ",")

// On reports whether the named step or rule applies: MOSTNET_OFF lists those that do not.
func On(name string) bool { return !slices.Contains(off, name) }
