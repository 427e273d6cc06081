package journal

import (
	"errors"
	"os"
	"sync"

	"github.com/gofrs/flock"
)

// ErrBusy means that another run has the journal.
var ErrBusy = errors.New("another run is using the journal")

// lock claims path until unlock is called or the process dies. It uses a file of
// its own because bbolt, whose lock would otherwise do, waits for the disk when
// it opens a new file. unlock may be called even after an error.
func lock(path string) (unlock func(), err error) {
	file := flock.New(path)
	locked, err := file.TryLock()
	if err != nil {
		return func() {}, err
	}
	if !locked {
		return func() {}, ErrBusy
	}
	held, _ := file.Stat()
	if named, _ := os.Stat(path); !os.SameFile(held, named) {
		// Its last holder removed the file between our opening and locking it.
		_ = file.Unlock()
		return func() {}, ErrBusy
	}
	return sync.OnceFunc(func() {
		err := os.Remove(path)
		_ = file.Unlock()
		if err != nil { // Windows removes no file that is open
			_ = os.Remove(path)
		}
	}), nil
}
