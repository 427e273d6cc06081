//go:build !linux && !darwin

package fit

import "time"

var started = time.Now()

// threadTime is elapsed time here, which is a thread's CPU time while it has a core to itself.
func threadTime() time.Duration {
	return time.Since(started)
}
