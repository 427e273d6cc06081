// Package safefile writes a file whole or not at all.
//
// Unlike the usual atomic writers, it follows symbolic links, honours the umask,
// passes streams such as pipes through, and can be abandoned from a signal handler.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// drafts holds the temporary files that are being written.
var drafts = struct {
	sync.Mutex
	files map[*os.File]bool
}{files: map[*os.File]bool{}}

// Write replaces the file at path with what fill writes, unless either fails.
// An existing file keeps its permissions. A stream is written as it goes.
func Write(path string, fill func(io.Writer) error) error {
	place, err := locate(path)
	if err != nil {
		return writeError(path, err)
	}
	file, err := place.open()
	if err != nil {
		return writeError(path, err)
	}
	defer discard(file)
	if err := fill(file); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == file.Name() {
			return writeError(path, failure)
		}
		return err
	}
	return writeError(path, place.commit(file))
}

// Check returns the error that Write would meet at once, and changes nothing.
func Check(path string) error {
	place, err := locate(path)
	if err != nil || place.stream { // opening a pipe would block, and closing it would end its reader
		return writeError(path, err)
	}
	file, err := place.open()
	if err == nil {
		discard(file)
	}
	return writeError(path, err)
}

// Abandon removes every unfinished file and blocks all writes for good. It is
// for a process that is about to exit.
func Abandon() {
	drafts.Lock()
	for file := range drafts.files {
		remove(file)
	}
}

func (p place) open() (*os.File, error) {
	if p.stream {
		return os.OpenFile(p.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	permissions := fs.FileMode(0o666)
	if p.existing != nil {
		// A rename would replace a read-only file without complaint.
		file, err := os.OpenFile(p.path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		_ = file.Close()
		permissions = p.existing.Mode().Perm()
	}
	drafts.Lock()
	defer drafts.Unlock()
	name := filepath.Join(filepath.Dir(p.path), ".mostnet-"+rand.Text()+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err == nil {
		drafts.files[file] = true
	}
	return file, err
}

func (p place) commit(file *os.File) error {
	if p.stream {
		return file.Close()
	}
	if p.existing != nil {
		// Restores what the umask took away. Some file systems have no modes.
		_ = file.Chmod(p.existing.Mode().Perm())
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	drafts.Lock()
	defer drafts.Unlock()
	if err := os.Rename(file.Name(), p.path); err != nil {
		return err
	}
	delete(drafts.files, file)
	// Makes the new name last through a power cut, where folders can be synced at all.
	if folder, err := os.Open(filepath.Dir(p.path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

// discard closes file, and removes it if it is still a draft.
func discard(file *os.File) {
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.files[file] {
		remove(file)
	} else {
		_ = file.Close()
	}
}

func remove(draft *os.File) {
	_ = draft.Close()
	_ = os.Remove(draft.Name())
	delete(drafts.files, draft)
}

// writeError names the user's path in place of the draft's.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
