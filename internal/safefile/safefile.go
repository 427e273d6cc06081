// Package safefile writes a file whole or not at all.
//
// Unlike the usual atomic writers, it follows symbolic links, honours the umask,
// passes streams such as pipes through, and can be abandoned from a signal handler.
package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces the file at path with what fill writes, unless either fails. An
// existing file keeps its permissions and its owner. A stream is written as it goes.
func Write(path string, fill func(io.Writer) error) error {
	place, err := locate(path)
	if err != nil {
		return writeError(path, err)
	}
	fillFile := func(file *os.File, commit func() error) error {
		err := fill(file)
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == file.Name() {
			return writeError(path, failure)
		} else if err != nil {
			return err
		}
		return writeError(path, commit())
	}
	if place.stream {
		stream, err := os.OpenFile(place.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return writeError(path, err)
		}
		defer func() { _ = stream.Close() }()
		return fillFile(stream, stream.Close)
	}
	d, err := place.draft()
	if err != nil {
		return writeError(path, err)
	}
	defer d.discard()
	return fillFile(d.File, func() error { return d.replace(place.path) })
}

// Check returns the error that Write would meet at once, and changes nothing.
func Check(path string) error {
	place, err := locate(path)
	if err != nil || place.stream { // opening a pipe would block, and closing it would end its reader
		return writeError(path, err)
	}
	d, err := place.draft()
	if err == nil {
		d.discard()
	}
	return writeError(path, err)
}

// Abandon removes every unfinished file and blocks all writes for good. It is
// for a process that is about to exit.
func Abandon() {
	drafts.Lock()
	for d := range drafts.open {
		d.remove()
	}
}

func (p place) draft() (*draft, error) {
	if p.existing == nil {
		return newDraft(filepath.Dir(p.path), 0o666)
	}
	// A rename would replace a read-only file without complaint.
	file, err := os.OpenFile(p.path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	d, err := newDraft(filepath.Dir(p.path), p.existing.Mode().Perm())
	if err == nil {
		copyOwner(d.File, p.existing)
		_ = d.Chmod(p.existing.Mode().Perm()) // restores what the umask took away; some file systems have no modes
	} else if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) { // only the file itself is writable
		if d, err = newDraft(os.TempDir(), 0o600); err == nil {
			d.elsewhere = true
		}
	}
	return d, err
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
