//go:build unix

package journal

import (
	"strings"
	"syscall"
	"testing"

	"github.com/mostnet/mostnet/internal/fittest"
)

// limitFiles makes writes past size fail, as they do on a full disk.
func limitFiles(t *testing.T, size uint64) (restore func()) {
	t.Helper()
	var usual syscall.Rlimit
	set := func(limit syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	set(syscall.Rlimit{Cur: size, Max: usual.Max})
	return func() { set(usual) }
}

func TestAFullDiskWarnsAndLosesNoEarlierFit(t *testing.T) {
	for name, room := range map[string]uint64{"no room for a copy": 100, "no room for the model": headroom / 2} {
		t.Run(name, func(t *testing.T) {
			data, specs := fittest.Dataset(60, 3), fittest.Specs(8)
			path := leaveJournal(t, data, specs[:5])

			restore := limitFiles(t, room)
			full := start(t, Config{Path: path})
			fittest.MatchLocal(t, full, data, specs)
			full.Close()
			restore()
			if files := filesBeside(t, path); full.fits != 3 || len(files) != 1 || !strings.Contains(full.log, "cannot keep finished fits") {
				t.Errorf("ran %d fits and left %v; log: %s", full.fits, files, full.log)
			}

			later := start(t, Config{Path: path})
			defer later.Remove()
			fittest.MatchLocal(t, later, data, specs)
			if later.fits != 3 {
				t.Errorf("ran %d fits, want 3", later.fits)
			}
		})
	}
}
