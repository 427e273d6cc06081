package kernel

//go:generate go run -C gen .

// An instructionSet is one version of the routines. The assembly relies on these values.
type instructionSet uint8

const (
	plainGo instructionSet = iota
	neon
	avx2
	avx512
)

func (s instructionSet) String() string {
	return [...]string{plainGo: "Go", neon: "NEON", avx2: "AVX2", avx512: "AVX-512"}[s]
}

// active is the version that runs. Only tests change it.
var active = available()[0]

// InstructionSet names the version of the routines in use: AVX-512, AVX2, NEON
// or Go, so that tests of exact results know which rounding to expect.
// GODEBUG=cpu.avx512f=off rules out the first, and cpu.avx2=off the second.
func InstructionSet() string { return active.String() }
