package cli

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
)

// A program is the running binary's file. Its hash tells apart builds that share a version.
type program struct{ file *os.File }

// openProgram is called early, since a rebuild or an upgrade may replace the file during a run.
func openProgram() program {
	path, _ := os.Executable()
	file, _ := os.Open(path) // hash allows for a failure
	return program{file}
}

// hash may be called once. A binary that cannot be read matches no other.
func (p program) hash() string {
	defer func() { _ = p.file.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, p.file); err != nil {
		return rand.Text()
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// sourceVersion is the same for builds of one commit on any system, and
// different for any two builds of uncommitted code.
func (a *app) sourceVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	return a.version + " build " + openProgram().hash()
}
