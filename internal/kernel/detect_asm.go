//go:build (amd64 || arm64) && !purego

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// available lists the versions that this CPU can run, fastest first.
func available() []instructionSet {
	var sets []instructionSet
	if runtime.GOARCH == "arm64" {
		sets = append(sets, neon)
	}
	if cpu.X86.HasAVX512F {
		sets = append(sets, avx512)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, avx2)
	}
	return append(sets, plainGo)
}
