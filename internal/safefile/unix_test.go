//go:build unix

package safefile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	check := func(want fs.FileMode) {
		t.Helper()
		must(t, Write("out", writing("x")))
		info, err := os.Stat("out")
		must(t, err)
		if info.Mode() != want {
			t.Errorf("mode %v, want %v", info.Mode(), want)
		}
	}
	check(0o640)
	for _, kept := range []fs.FileMode{0o600, 0o664} {
		must(t, os.Chmod("out", kept))
		check(kept)
	}
}

func TestReadOnlyFileIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write to any file")
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), 0o444))
	if Check("out") == nil || Write("out", writing("new")) == nil {
		t.Error("a read-only file was accepted")
	}
	wantContent(t, "out", "old")
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("store/deep", 0o777))
	must(t, os.Symlink("store/deep", "shortcut"))
	must(t, os.Symlink("../real", "store/deep/link"))
	must(t, os.Symlink("shortcut/link", "current"))
	for _, text := range []string{"through a dangling link", "through a live one"} {
		must(t, Write("current", writing(text)))
		wantContent(t, "store/real", text)
	}
	must(t, Write("shortcut/../beside", writing("x")))
	wantContent(t, "store/beside", "x")

	must(t, os.Symlink("loop", "loop"))
	if Write("loop", writing("x")) == nil {
		t.Error("a loop of links was accepted")
	}
}

func TestSame(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o777))
	must(t, os.WriteFile("file", nil, 0o666))
	must(t, os.Link("file", "hard"))
	must(t, os.Symlink("new", "dangling"))
	for pair, want := range map[[2]string]bool{
		{"file", "hard"}:         true,
		{"new", "dangling"}:      true,
		{"new", "folder/../new"}: true,
		{"new", "folder/new"}:    false,
		{"new", "file"}:          false,
	} {
		if got := Same(pair[0], pair[1]); got != want {
			t.Errorf("Same(%q) = %v", pair, got)
		}
	}
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o666))
	must(t, Check("pipe")) // with no reader yet
	done := make(chan error)
	go func() { done <- Write("pipe", writing("streamed")) }()
	wantContent(t, "pipe", "streamed")
	must(t, <-done)
	if !IsStream("pipe") {
		t.Error("the pipe was replaced")
	}
}

func TestDescriptorIsAppendedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	must(t, err)
	_, err = io.WriteString(log, "before, ")
	must(t, err)
	must(t, Write(fmt.Sprintf("/dev/fd/%d", log.Fd()), writing("after")))
	must(t, log.Close())
	wantContent(t, "log", "before, after")
}

func TestOwnerIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("out", writing("old")))
	if os.Chown("out", 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	must(t, Write("out", writing("new")))
	info, err := os.Stat("out")
	must(t, err)
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || owner.Uid != 1234 || owner.Gid != 5678 {
		t.Errorf("the owner is now %+v", owner)
	}
}

func TestFileInAReadOnlyFolderIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("out", writing("old")))
	must(t, os.Chmod(".", 0o555))
	defer func() { must(t, os.Chmod(".", 0o755)) }()
	must(t, Write("out", writing("newer")))
	wantContent(t, "out", "newer")
}
