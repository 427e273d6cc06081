package safefile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file that has no name until link is called, so that not even
// a killed process leaves it behind. It returns nil where the file system has no such files.
func createUnnamed(name string, permissions fs.FileMode) (file *os.File, link func() error) {
	descriptor, err := unix.Open(filepath.Dir(name), unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, uint32(permissions))
	if err != nil {
		return nil, nil
	}
	file = os.NewFile(uintptr(descriptor), name)
	handle := fmt.Sprintf("/proc/self/fd/%d", descriptor)
	if _, err := os.Stat(handle); err != nil {
		_ = file.Close()
		return nil, nil
	}
	return file, func() error { return unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW) }
}
