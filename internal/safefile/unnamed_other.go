//go:build !linux

package safefile

import (
	"io/fs"
	"os"
)

// createUnnamed returns nil, as only Linux can give a name to a file that was made without one.
func createUnnamed(string, fs.FileMode) (file *os.File, link func() error) { return nil, nil }
