package table

import (
	"fmt"

	"github.com/mostnet/mostnet/internal/unpack"
)

// Limits on input. They lie well above real use, and keep a damaged or hostile
// file from taking all the memory.
const (
	MaxColumns  = 100_000
	MaxCellSize = 1 << 20  // bytes
	MaxRowSize  = 64 << 20 // bytes

	// A compressed or sparse file may unpack to MaxUnpackedSize bytes, or to
	// MaxUnpackRatio times its own size if that is more.
	MaxUnpackedSize = unpack.MaxSize
	MaxUnpackRatio  = unpack.MaxRatio
)

var (
	errTooManyColumns = fmt.Errorf("there are more than %d columns, which is the limit", MaxColumns)
	errCellTooLarge   = fmt.Errorf("the cell is larger than %d MiB, which is the limit", MaxCellSize>>20)
	errRowTooLarge    = fmt.Errorf("the row is larger than %d MiB, which is the limit; is a quote left open?", MaxRowSize>>20)
)
