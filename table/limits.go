package table

import "fmt"

// Limits on input. They lie well above real use, and keep a damaged or hostile
// file from taking all the memory.
const (
	MaxColumns  = 100_000
	MaxCellSize = 1 << 20  // bytes
	MaxRowSize  = 64 << 20 // bytes

	// A compressed or sparse file may unpack to MaxUnpackedSize bytes, or to
	// MaxUnpackRatio times its own size if that is more.
	MaxUnpackedSize = 256 << 20
	MaxUnpackRatio  = 200
)

var (
	errTooManyColumns = fmt.Errorf("there are more than %d columns, which is the limit", MaxColumns)
	errCellTooLarge   = fmt.Errorf("the cell is larger than %d MiB, which is the limit", MaxCellSize>>20)
	errRowTooLarge    = fmt.Errorf("the row is larger than %d MiB, which is the limit; is a quote left open?", MaxRowSize>>20)
	errUnpackedSize   = fmt.Errorf("it unpacks to more than %d MiB and %d times its size, which is the limit; save it as plain CSV",
		MaxUnpackedSize>>20, MaxUnpackRatio)
)

// CheckUnpacked returns an error if so many packed bytes may not unpack to that size.
func CheckUnpacked(packed, unpacked int64) error {
	if unpacked < 0 || unpacked > max(MaxUnpackedSize, packed*MaxUnpackRatio) {
		return errUnpackedSize
	}
	return nil
}
