//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a new file takes its access rules from its folder.
func copyOwner(*os.File, fs.FileInfo) {}
