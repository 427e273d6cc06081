package safefile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// A draft is a temporary file that will take the place of another.
type draft struct {
	*os.File
	link      func() error // gives the file its name; nil if it was made with one
	elsewhere bool         // it is not in its destination's folder
}

// drafts holds those that are being written. Its lock keeps Abandon from ending the process in mid-commit.
var drafts = struct {
	sync.Mutex
	open map[*draft]bool
}{open: map[*draft]bool{}}

func newDraft(folder string, permissions fs.FileMode) (d *draft, err error) {
	drafts.Lock()
	defer drafts.Unlock()
	name := filepath.Join(folder, ".mostnet-"+rand.Text()+".tmp")
	d = &draft{}
	if d.File, d.link = createUnnamed(name, permissions); d.File == nil {
		if d.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, permissions); err != nil {
			return nil, err
		}
	}
	drafts.open[d] = true
	return d, nil
}

// replace puts the draft's content at path.
func (d *draft) replace(path string) error {
	if err := d.Sync(); err != nil {
		return err
	}
	drafts.Lock()
	defer drafts.Unlock()
	if d.elsewhere {
		return overwrite(path, d.File)
	}
	if d.link != nil {
		if err := d.link(); err != nil {
			return err
		}
	}
	if err := d.Close(); err != nil {
		return err
	}
	err := os.Rename(d.Name(), path)
	// A file that is mounted by itself, or is another user's in a sticky folder, can be written but not replaced.
	if errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EPERM) {
		var content *os.File
		if content, err = os.Open(d.Name()); err == nil {
			d.File, err = content, overwrite(path, content)
		}
	}
	if err != nil {
		return err
	}
	// Makes the new name last through a power cut, where folders can be synced at all.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

// overwrite copies content into an existing file. What lies past the old end goes
// first, so that a disk that is too full leaves the old content whole.
func overwrite(path string, content *os.File) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	oldSize, oldErr := file.Seek(0, io.SeekEnd)
	newSize, newErr := content.Seek(0, io.SeekEnd)
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	copyRange := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(file, from), io.NewSectionReader(content, from, to-from))
		return err
	}
	shared := min(oldSize, newSize)
	if err := copyRange(shared, newSize); err != nil {
		return errors.Join(err, file.Truncate(oldSize))
	}
	return errors.Join(copyRange(0, shared), file.Truncate(newSize), file.Sync())
}

// discard removes whatever is left of the draft.
func (d *draft) discard() {
	drafts.Lock()
	defer drafts.Unlock()
	d.remove()
}

func (d *draft) remove() {
	_ = d.Close()
	_ = os.Remove(d.Name())
	delete(drafts.open, d)
}
