package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A place is where a write to some path ends up.
type place struct {
	path     string      // with every link resolved
	existing fs.FileInfo // nil when nothing is there yet
	stream   bool        // a pipe, a device or an open descriptor, which cannot be replaced
}

// locate follows links one at a time, since the last may dangle or name a descriptor.
func locate(path string) (place, error) {
	existing, err := os.Stat(path) // fails on a loop of links
	switch {
	case path == "":
		return place{}, errors.New("the name is empty")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return place{}, err
	case err == nil && existing.IsDir():
		return place{}, errors.New("it is a folder")
	case err == nil && !existing.Mode().IsRegular():
		return place{path: path, existing: existing, stream: true}, nil
	}
	for {
		// Split, unlike Dir, leaves "link/.." for the file system to interpret.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return place{}, errors.New("its folder does not exist")
		} else if err != nil {
			return place{}, err
		}
		path = filepath.Join(folder, name)
		descriptor := folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/")
		target, _ := os.Readlink(path) // empty for anything but a link
		if target == "" || descriptor {
			return place{path: path, existing: existing, stream: descriptor}, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = folder + string(filepath.Separator) + target
		}
	}
}

// IsStream reports whether path is a pipe, a device or an open descriptor, and
// so has no place beside it for other files.
func IsStream(path string) bool {
	place, err := locate(path)
	return err == nil && place.stream
}

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	first, errA := locate(a)
	second, errB := locate(b)
	if errA != nil || errB != nil {
		return false
	}
	if first.existing != nil || second.existing != nil {
		return os.SameFile(first.existing, second.existing)
	}
	nameA, nameB := filepath.Base(first.path), filepath.Base(second.path)
	foldsCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	if nameA != nameB && (!foldsCase || !strings.EqualFold(nameA, nameB)) {
		return false
	}
	folderA, errA := os.Stat(filepath.Dir(first.path))
	folderB, errB := os.Stat(filepath.Dir(second.path))
	return errA == nil && errB == nil && os.SameFile(folderA, folderB)
}
