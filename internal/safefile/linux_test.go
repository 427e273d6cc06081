//go:build linux

package safefile

import (
	"io"
	"os"
	"syscall"
	"testing"
)

func TestADraftHasNoNameToLeaveBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	probe, _ := createUnnamed("probe", 0o600)
	if probe == nil {
		t.Skip("this file system has no unnamed files")
	}
	must(t, probe.Close())
	must(t, Write("out", func(w io.Writer) error {
		wantFiles(t)
		return writing("new")(w)
	}))
	wantContent(t, "out", "new")
	wantFiles(t, "out")
}

func TestAMountedFileIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("outside", []byte("old"), 0o666))
	must(t, os.WriteFile("out", nil, 0o666))
	if err := syscall.Mount("outside", "out", "", syscall.MS_BIND, ""); err != nil {
		t.Skipf("this user cannot mount: %v", err)
	}
	defer func() { must(t, syscall.Unmount("out", 0)) }()
	must(t, Write("out", writing("newer")))
	wantContent(t, "outside", "newer")
	wantFiles(t, "out", "outside")
}
