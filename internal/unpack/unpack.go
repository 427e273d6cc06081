// Package unpack limits how far a compressed or sparse file may expand, alike for every format.
package unpack

import "fmt"

// A file may unpack to MaxSize bytes, or to MaxRatio times its own size if that is more.
const (
	MaxSize  = 256 << 20
	MaxRatio = 200
)

// Check returns an error if so many packed bytes may not unpack to that size.
func Check(packed, unpacked int64) error {
	if unpacked < 0 || unpacked > max(MaxSize, packed*MaxRatio) {
		return fmt.Errorf("it unpacks to more than %d MiB and %d times its size, which is the limit; save it as plain CSV", MaxSize>>20, MaxRatio)
	}
	return nil
}
