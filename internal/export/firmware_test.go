package export_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fixedpoint"
	"github.com/mostnet/mostnet/internal/objective"
)

const atmega328P = "avr-gcc -Os -mmcu=atmega328p"

func skipWhenShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles or simulates many exports")
	}
	t.Parallel()
}

// A firmware is a program that prints the status and every field of the answer for some rows.
type firmware struct {
	workspace
	calls []string
	want  []uint32
}

func newFirmware(t *testing.T) *firmware {
	w := &firmware{workspace: workspace{t, t.TempDir()}}
	w.copyIn("board.h")
	w.write("memory.c", memoryFunctions)
	return w
}

// add has the program run some code that calls the export of that name.
func (w *firmware) add(name, code string) {
	w.calls = append(w.calls, name, code)
}

// build compiles the exports strictly, and links them with the calls.
func (w *firmware) build(compiler, libraries string) {
	w.Helper()
	includes, body, sources := "", "", []string{}
	for call := range slices.Chunk(w.calls, 2) {
		includes += fmt.Sprintf("#define %s_DECLARATIONS_ONLY\n#include \"%s.c\"\n", strings.ToUpper(call[0]), call[0])
		body, sources = body+"{\n"+call[1]+"\n}\n", append(sources, call[0]+".c")
	}
	w.write("main.c", "#include \"board.h\"\n"+includes+"static void run(void) {\n"+body+"}\n")
	w.run(compiler+strictC+"-c", sources...)
	w.run(compiler + " -std=gnu99 -o firmware main.c " + strings.ReplaceAll(strings.Join(sources, " "), ".c", ".o") + " " + libraries)
}

// printed runs the program, and reads its numbers.
func (w *firmware) printed(command string) (words []uint32) {
	w.Helper()
	stdout, stderr := w.runNoisy(command)
	for _, match := range regexp.MustCompile(`=([0-9a-f]{8})`).FindAllStringSubmatch(stdout+stderr, -1) {
		word, err := strconv.ParseUint(match[1], 16, 32)
		must(w, err)
		words = append(words, uint32(word))
	}
	return words
}

func (w *firmware) check(command string) {
	w.Helper()
	got := w.printed(command)
	if len(got) != len(w.want) {
		w.Fatalf("%s printed %d numbers, want %d", command, len(got), len(w.want))
	}
	for i, want := range w.want {
		if got[i] != want {
			w.Fatalf("%s: number %d is %d, but the error was measured on %d", command, i, int32(got[i]), int32(want))
		}
	}
}

// buildForCortexM0 returns a command that runs the program, and logs each instruction.
// qemu's user mode cannot start as a Cortex-M0, but its default core runs the same instructions.
func (w *firmware) buildForCortexM0() string {
	require(w, "arm-none-eabi-gcc", "--version")
	require(w, "qemu-arm", "--version")
	w.build(cortexM0+" -ffreestanding", "-nostdlib memory.c -lgcc")
	return "qemu-arm -singlestep -d exec,nochain -D trace firmware"
}

// instructions counts those in the log that are not the test's own.
func (w *firmware) instructions() (count int) {
	trace, err := os.ReadFile(filepath.Join(w.path, "trace"))
	must(w, err)
	for line := range strings.Lines(string(trace)) {
		function, _, _ := strings.Cut(strings.TrimSpace(line[strings.LastIndex(line, "]")+1:]), ".")
		if !slices.Contains([]string{"_start", "run", "print", "put", "call"}, function) {
			count++
		}
	}
	return count
}

func (w *firmware) buildForATmega328P() string {
	require(w, "avr-gcc", "--version")
	require(w, "which", "simavr")
	w.build(atmega328P, "")
	return "simavr -m atmega328p -f 16000000 firmware"
}

// largeForAVR has 641 parameters, which alone would overflow an ATmega328P's 2 KB of RAM.
func largeForAVR() fixture {
	return design{columns: numerics(14), hidden: []int{40}, targets: []objective.Target{amount("y", 0, 1)}}.build("large")
}

// The answers are printed in ten-thousandths, and compared with those of the same code on this machine.
func TestFloatCRunsFromFlashOnATmega328P(t *testing.T) {
	skipWhenShort(t)
	require(t, "gcc", "--version")
	bent := numeric("bent", 5, 2)
	bent.Number.Bend = 0.3
	tables := design{hidden: []int{3}, targets: []objective.Target{amount("y", 0, 1)}, columns: feature.Transform{
		bent, decades("dose", 1), curved(numeric("step", 0, 1), 2, -1, 0, 2), vectors("site", 2, "north", "quay"),
		{Column: "tags", Role: feature.Text, Words: &feature.Words{Words: []string{"leak", "rust"}, Separators: ";", Table: randomTable(2, 2)}},
	}}.build("tables")
	w := newFirmware(t)
	for row, f := range map[string]fixture{"1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7": largeForAVR(), `6, 30, 0.7f, "quay", "rust;leak"`: tables} {
		w.write(f.name+".c", exported(t, f, "c"))
		w.add(f.name, fmt.Sprintf("%[1]s_row row = {%[2]s}; %[1]s_answer answer; print(%[1]s_predict(&row, &answer)); print((int32_t)(1e4f * answer.y));", f.name, row))
	}
	w.build("gcc", "")
	want, got := w.printed("./firmware"), w.printed(w.buildForATmega328P())
	if len(want) != 4 || !slices.EqualFunc(got, want, func(a, b uint32) bool { return a-b+1 <= 2 }) {
		t.Errorf("the simulator gives %v, and this machine %v", got, want)
	}
}

func TestFloatCReturnsAStatus(t *testing.T) {
	require(t, "gcc", "--version")
	coded, cycles := numeric("coded", 20, 4), date("hour", 86400)
	coded.Number.MissingCodes, cycles.Number.NoValue = []float64{-99}, true
	f := design{targets: []objective.Target{amount("y", 0, 1)}, columns: feature.Transform{
		numeric("temp", 60, 10), numeric("freq", 9.2e9, 20), coded, cycles, yesOrNo("paid"), category("site", feature.Category{Levels: []string{"", "quay"}}),
		{Column: "tags", Role: feature.Text, Words: &feature.Words{Words: []string{"leak"}, Separators: ";", Table: randomTable(1, 1)}},
	}}.build("model")
	w := newFirmware(t)
	w.write("model.c", exported(t, f, "c"))
	code := `const model_row usual = {80, 9.2e9, 20, 1.7e9, "yes", "quay", "leak"}; model_row row; model_answer answer;`
	const missing, outside = fixedpoint.StatusMissing, fixedpoint.StatusOutOfRange
	for change, status := range map[string]uint32{
		"temp = 40": 0, "temp = 80.01f": outside, `temp = __builtin_nanf("")`: missing, "freq += 41": outside, `freq = __builtin_nan("")`: missing,
		"coded = -99": missing, "coded = -98": outside, "hour = 4e9": 0, "paid = 0": missing, `paid = " "`: missing, `paid = "maybe"`: outside,
		`site = ""`: missing, `site = "hill"`: outside, `tags = ""`: missing, `tags = "rust"`: outside, `tags = "rust;leak"`: 0, "temp = 0, row.site = 0": missing | outside,
	} {
		code, w.want = code+"row = usual, row."+change+", print(model_predict(&row, &answer));\n", append(w.want, status)
	}
	w.add("model", code)
	w.build("gcc -fsanitize=undefined -fno-sanitize-recover=all", "")
	w.check("./firmware")
}
