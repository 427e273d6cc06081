//go:build !ablation

// Package ablation lets bench/ablate.py switch off one step or rule at a time, to
// see what it earns. A build without the tag "ablation" has every one of them on.
package ablation

// On reports whether the named step or rule applies.
func On(string) bool { return true }
